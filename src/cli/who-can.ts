import type { Command } from "commander";
import { jsonDocument } from "../core/json.ts";
import { ask } from "../engine/ask.ts";
import { whoCanText } from "../report/access/text.ts";
import { addAccessFlags, fleetFromFlags, spellingOf, type AccessFlags } from "./access-flags.ts";
import { examples } from "./command.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description(
      "Lists who may make a request, directly or by acting as someone else, with each step's line.",
    )
    .argument("<VERB>", "such as get or create; or read, for every way into a secret or a passsecret")
    .argument("<RESOURCE>", "as kubectl spells it, or a path such as /metrics")
    .argument("[NAME]", "the name of one object")
    .option("--builtin", "also list the subjects that only Kubernetes' own bindings name");
  addAccessFlags(command).addHelpText(
    "after",
    examples(
      ["Who may list the pods of a namespace?", "fleetward who-can list pods -n web -f examples/fleet"],
      [
        "Every way into a PassSecret's values",
        "fleetward who-can read passsecret/web-database --clusters env=prod -f examples/fleet",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const { output, builtin = false } = command.opts<AccessFlags & { builtin?: boolean }>();
  const result = await ask("who-can", await fleetFromFlags(command, terminal), spellingOf(command));
  terminal.out(output === "json" ? jsonDocument(result) : whoCanText(result, builtin));
  return 0;
}
