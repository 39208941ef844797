import { Option, type Command } from "commander";
import { writeJson } from "../core/json.ts";
import type { Value } from "../core/value.ts";
import { diffFleet } from "../engine/diff/diff.ts";
import { LEVELS, type DiffResult, type Level } from "../model/results/diff.ts";
import { diffText } from "../report/diff/text.ts";
import { examples } from "./command.ts";
import { filenameOption } from "./common-flags.ts";
import { addReportFlags, checkReportFiles, writeReports, type Formats } from "./report-flags.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

interface Flags {
  readonly filename?: readonly string[];
  readonly mergeBase: boolean;
  readonly exitCode?: boolean;
  readonly failOn: Level | "never";
  readonly explain?: boolean;
}

interface Outcome {
  readonly result: DiffResult;
  readonly flags: Flags;
}

const FORMATS: Formats<Outcome> = {
  text: ({ result, flags }, color) => diffText(result, { color, explain: flags.explain ?? false }),
  json: ({ result }) => `${writeJson(result as unknown as Value)}\n`,
  markdown: async ({ result }) => (await import("../report/diff/markdown.ts")).diffMarkdown(result),
  html: async ({ result }) => (await import("../report/html/diff.ts")).diffHtml(result),
};

export function define(command: Command): void {
  command
    .description(
      "Says what a change means: who gains what, on which clusters, and what it fails to take away.",
    )
    .argument("<BASE>", "a Git revision or a folder")
    .argument("[HEAD]", "a Git revision or a folder (default: the working tree)")
    .addOption(
      filenameOption(
        "a file or folder within each side (repeatable; default: the sources of fleetward.yaml, or .)",
      ),
    )
    .option("--no-merge-base", "compare with BASE itself, not with the commit at which HEAD left it");
  addReportFlags(command, FORMATS)
    .option("--exit-code", "exit 1 on any change in meaning")
    .addOption(
      new Option("--fail-on <SEVERITY>", "exit 1 on a change at least this severe")
        .choices([...LEVELS, "never"])
        .default("never"),
    )
    .option("--explain", "leave no change, detail or file out of the text");
  addSourceFlags(addClustersFlag(command)).addHelpText(
    "after",
    examples(
      ["What would this branch change?", "fleetward diff origin/main"],
      ["Compare two folders", "fleetward diff before after"],
      [
        "Write a comment for a pull request, and fail on the worst",
        "fleetward diff origin/main HEAD --report markdown=diff.md --fail-on high",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  checkReportFiles(command, terminal);
  const [base = "", head] = command.args;
  const request = await sourceRequest([], command, terminal);
  const result = await diffFleet({
    ...request,
    paths: flags.filename,
    base,
    head,
    mergeBase: flags.mergeBase,
  });
  await writeReports({ result, flags }, FORMATS, command, terminal);
  const failing = LEVELS.slice(0, flags.exitCode ? undefined : LEVELS.indexOf(flags.failOn as Level) + 1);
  return failing.some((level) => result.summary[level] > 0) ? 1 : 0;
}
