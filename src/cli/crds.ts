import type { Command } from "commander";
import { writeJson } from "../core/json.ts";
import { writeYamlDocuments } from "../core/yaml/write.ts";
import { CONTROLLERS } from "../operator/controller-table.ts";
import { examples } from "./command.ts";
import { outputOption } from "./common-flags.ts";
import { controllerNames } from "./controller-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Prints the CustomResourceDefinitions that the operator's controllers need.")
    .option("--controllers <NAMES>", "only those of these controllers (default: all)", controllerNames)
    .addOption(outputOption(["yaml", "json"]))
    .addHelpText("after", examples(["Print the CRDs of every controller", "fleetward crds"]));
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const { controllers, output } = command.opts<{ controllers?: string[]; output: string }>();
  const chosen = Object.entries(CONTROLLERS).filter(([name]) => controllers?.includes(name) ?? true);
  const crds = (await Promise.all(chosen.map(([, load]) => load()))).flatMap((one) => one.crds());
  terminal.out(output === "json" ? `${writeJson(crds)}\n` : writeYamlDocuments(crds));
  return 0;
}
