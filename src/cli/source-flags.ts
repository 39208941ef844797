import { InvalidArgumentError, Option, type Command } from "commander";
import type { RenderOptions, VariableInput } from "../model/context.ts";
import type { FleetRequest } from "../engine/load.ts";
import { hiddenAt, type Terminal } from "./terminal.ts";

function assignment(text: string): { name: string; value: string } {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InvalidArgumentError("Write it as NAME=VALUE.");
  return { name: text.slice(0, equals), value: text.slice(equals + 1) };
}

/** Adds the flags of every command that reads sources. */
export function addSourceFlags(command: Command): Command {
  // The two flags share a list, because whichever comes later wins.
  const variables: VariableInput[] = [];
  command.setOptionValue("variables", variables);
  return command
    .option("--var <NAME=VALUE>", "set a Terraform variable (repeatable)", (text) =>
      variables.push(assignment(text)),
    )
    .option("--var-file <FILE>", "read Terraform variables from a file (repeatable)", (file) =>
      variables.push({ file }),
    )
    .option("--local <NAME=EXPR>", "supply a Terraform local (repeatable)", (text, earlier?: object) => {
      const { name, value } = assignment(text);
      return { ...earlier, [name]: value };
    })
    .option("--allow-remote", "let Kustomize fetch remote bases")
    .option("--enable-helm", "let Kustomize run Helm")
    .addOption(
      new Option("--default-placement <KIND>", "the kind for a generator config that names no placement")
        .choices(["Placement", "PlacementRule"])
        .env("FLEETWARD_DEFAULT_PLACEMENT"),
    );
}

/** Adds `--clusters`, for every question about the fleet. */
export function addClustersFlag(command: Command): Command {
  return command.option(
    "--clusters <SELECTOR>",
    "only these clusters: names, or labels as in env=prod,tier!=gold",
  );
}

/** What `loadFleet` and `renderSources` take, from the flags above. */
export async function sourceRequest(
  paths: readonly string[],
  command: Command,
  terminal: Terminal,
): Promise<FleetRequest> {
  const { variables, local, allowRemote, enableHelm, defaultPlacement, clusters } = command.opts<
    RenderOptions & { local?: RenderOptions["locals"]; clusters?: string }
  >();
  const stdin = paths.includes("-") ? await terminal.readStdin() : undefined;
  const { cwd, env } = terminal;
  return {
    paths,
    cwd,
    env,
    stdin,
    variables,
    locals: local,
    allowRemote,
    enableHelm,
    defaultPlacement,
    clusters,
    hidden: hiddenAt(terminal),
    onStatus: (text) => terminal.status(text),
  };
}
