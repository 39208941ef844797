import { resolve } from "node:path";
import type { Command } from "commander";
import { failsRun } from "../core/finding.ts";
import { writeJson } from "../core/json.ts";
import { counted } from "../core/words.ts";
import { writeYamlDocuments } from "../core/yaml/write.ts";
import { renderSources, type SourceRequest, type Sources } from "../engine/sources.ts";
import type { Rendered } from "../model/rendered.ts";
import { formatFinding } from "../report/findings-text.ts";
import { examples } from "./command.ts";
import { outputOption, pathsArgument } from "./common-flags.ts";
import { addSourceFlags, sourceRequest } from "./source-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

interface Flags {
  readonly output: "yaml" | "json";
  readonly out?: string;
  readonly rebind?: boolean;
  readonly cluster?: string;
  readonly allowPartial?: boolean;
  readonly strict?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      "Prints the Kubernetes objects that the sources give. Prints none if any part fails or is unknown.",
    )
    .addArgument(pathsArgument())
    .addOption(outputOption(["yaml", "json"]))
    .option("--out <DIR>", "write a file for each object, and remove those of earlier runs that are gone")
    .option("--rebind", "let --out remove files that came from other PATHs, variables or another cluster")
    .option("--cluster <NAME>", "print what this cluster is sent, directly or by enforced policies")
    .option("--allow-partial", "print what is known, and name the rest on standard error")
    .option("--strict", "fail on warnings too");
  addSourceFlags(command).addHelpText(
    "after",
    examples(
      ["Print a kustomization, with its policies generated", "fleetward build examples/fleet/policies"],
      ["Print what one cluster ends up with", "fleetward build examples/fleet --cluster staging-1"],
      [
        "Write plain files for a GitOps tool to sync",
        "fleetward build examples/fleet/policies --out rendered",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  if (flags.rebind && flags.out === undefined) throw new Error("--rebind needs --out DIR");
  // Such a link is also a source that is not read, and saying only that would hide the cause.
  if (flags.out !== undefined)
    (await import("../adapters/output-path.ts")).refuseLinkedOutput(resolve(terminal.cwd, flags.out));
  const inputs = new Set<string>();
  const read: Sources[] = [];
  const request = {
    ...(await sourceRequest(command.args, command, terminal)),
    inputs,
    onRead: (sources: Sources) => read.push(sources),
    isPreview: flags.out === undefined,
  };
  // With --out, a command that failed in front of the pipe would otherwise empty the folder.
  if (request.stdin?.length === 0) {
    terminal.err("error: standard input is empty; check the command that feeds it\n");
    return 1;
  }
  const result =
    flags.cluster === undefined
      ? await renderSources(request)
      : await (await import("../engine/one-cluster.ts")).renderCluster(flags.cluster, request);
  return deliver(result, { ...flags, inputs, request, sources: read[0] as Sources }, terminal);
}

type Settings = Flags & {
  readonly inputs: ReadonlySet<string>;
  readonly request: SourceRequest;
  readonly sources: Sources;
};

async function deliver(result: Rendered, flags: Settings, terminal: Terminal): Promise<ExitCode> {
  report(result, terminal);
  const failed = failsRun(result.findings, flags.strict);
  const isPartial = failed || result.gaps.length > 0;
  if (isPartial && !flags.allowPartial) {
    if (!failed)
      terminal.err("Nothing was built, since parts are unknown. --allow-partial builds the rest.\n");
    return result.gaps.some(({ lacksProgram }) => lacksProgram) ? 2 : 1;
  }
  if (flags.out !== undefined)
    return (await writeFolder(result, { ...flags, isPartial }, terminal)) && !failed ? 0 : 1;
  const objects = result.objects.map(({ object }) => object);
  terminal.out(flags.output === "json" ? `${writeJson(objects)}\n` : writeYamlDocuments(objects));
  return failed ? 1 : 0;
}

function report({ findings, gaps }: Pick<Rendered, "findings" | "gaps">, terminal: Terminal): void {
  for (const finding of findings) terminal.err(formatFinding(finding, terminal.hasColor("stderr")));
  for (const unknown of gaps) terminal.err(formatFinding(unknown, terminal.hasColor("stderr"), "unknown"));
}

async function writeFolder(
  { objects }: Rendered,
  flags: Settings & { isPartial: boolean },
  terminal: Terminal,
): Promise<boolean> {
  const { objectFiles } = await import("../report/object-files.ts");
  const { writeOutputFolder } = await import("../adapters/output-folder.ts");
  const { provenanceOf } = await import("../engine/provenance.ts");
  const { files, findings } = objectFiles(objects, flags.output);
  report({ findings, gaps: [] }, terminal);
  if (findings.length > 0) return false;
  // Some of the sources of a config do not stand for it, as all of them do.
  const sources = flags.sources.isPart ? { ...flags.sources, configs: [] } : flags.sources;
  // After a partial build, a missing object may only be an unknown one.
  const { removed } = writeOutputFolder(resolve(terminal.cwd, flags.out ?? ""), files, {
    prune: !flags.isPartial,
    inputs: flags.inputs,
    provenance: provenanceOf(sources, flags.request, flags.cluster),
    rebind: flags.rebind,
  });
  terminal.err(
    `Wrote ${counted(files.length, "file")} to ${flags.out}${removed > 0 ? `, and removed ${removed}` : ""}.\n`,
  );
  return true;
}
