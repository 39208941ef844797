import { Command, CommanderError } from "commander";
import { printable } from "../core/terminal-text.ts";
import { VERSION } from "../core/version.ts";
import { examples } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { guarded, type ExitCode, type Terminal } from "./terminal.ts";

const EXAMPLES = examples(
  ["Review the repository that you are in", "fleetward check"],
  ["Say what your uncommitted changes mean", "fleetward diff HEAD"],
  ["See the flags of one command", "fleetward who-can --help"],
);

export async function main(args: readonly string[], given: Terminal): Promise<ExitCode> {
  const terminal = guarded(given);
  let code: ExitCode = 0;
  const program = new Command("fleetward")
    .description("Builds and reviews the security baseline of a fleet of Kubernetes clusters.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ writeOut: (text) => terminal.out(text), writeErr: (text) => terminal.err(text) })
    .showHelpAfterError("(add --help for usage)")
    .addHelpText("after", EXAMPLES);
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary);
    // Completion lists the flags of every command.
    if (name !== wanted && wanted !== "completion") continue;
    const module = await load();
    module.define(command);
    refuseEmptyValues(command);
    command.action(async () => {
      code = await module.run(command, terminal);
    });
  }
  try {
    await program.parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const { message, stack } = error as Error;
    terminal.err(terminal.env.FLEETWARD_DEBUG ? `${stack}\n` : `error: ${printable(message)}\n`);
    return 2;
  }
}

/** An unset shell variable must not come to mean the working directory or the current context. */
function refuseEmptyValues(command: Command): void {
  for (const option of command.options) {
    command.on(`option:${option.name()}`, (value) => {
      if (value === "") command.error(`error: option '${option.flags}' was given an empty value`);
    });
  }
  command.hook("preAction", () => {
    if (command.args.includes("")) command.error("error: an argument is empty");
  });
}
