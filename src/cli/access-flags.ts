// What `can-i` and `who-can` share.
import { Option, type Command } from "commander";
import type { Spelling } from "../model/access.ts";
import type { LoadedFleet } from "../model/features.ts";
import { filenameOption, outputOption } from "./common-flags.ts";
import { addClustersFlag, addSourceFlags } from "./source-flags.ts";
import { addStateFlags, sourcesOrState } from "./state-flags.ts";
import type { Terminal } from "./terminal.ts";

export interface AccessFlags {
  readonly filename?: readonly string[];
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly subresource?: string;
  readonly output: "text" | "json";
}

export function addAccessFlags(command: Command): Command {
  command
    .option("-n, --namespace <NAME>", "the namespace of the request (default: default)")
    .addOption(new Option("-A, --all-namespaces", "ask about all namespaces at once").conflicts("namespace"))
    .option("--subresource <NAME>", "such as log or exec")
    .addOption(filenameOption())
    .addOption(outputOption(["text", "json"]));
  return addSourceFlags(addStateFlags(addClustersFlag(command)));
}

export function spellingOf(command: Command): Spelling {
  const { namespace, allNamespaces, subresource } = command.opts<AccessFlags>();
  const [verb, resource, name] = command.args;
  if (!verb || !resource) throw new Error("give a verb and a resource, as in: get pods");
  return { verb, resource, name, subresource, namespace: allNamespaces ? "" : namespace || undefined };
}

export async function fleetFromFlags(command: Command, terminal: Terminal): Promise<LoadedFleet> {
  return sourcesOrState(command.opts<AccessFlags>().filename ?? [], command, terminal);
}
