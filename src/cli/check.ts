import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { writeWholeFiles } from "../adapters/whole-file.ts";
import { isAtLeast, SEVERITIES, type Finding, type Severity } from "../core/finding.ts";
import { jsonDocument } from "../core/json.ts";
import { counted } from "../core/words.ts";
import { formatBaseline, readBaseline } from "../engine/check/baseline.ts";
import { checkFleet, type CheckedFleet } from "../engine/check/check.ts";
import { excerptReader } from "../engine/check/excerpts.ts";
import type { LoadedFleet } from "../model/features.ts";
import { isRiskyGap, type CheckFinding, type CheckResult } from "../model/results/check.ts";
import { checkText } from "../report/check/text.ts";
import { examples } from "./command.ts";
import { pathsArgument } from "./common-flags.ts";
import { addReportFlags, checkReportFiles, writeReports, type Formats } from "./report-flags.ts";
import { addClustersFlag, addSourceFlags, commandAgain } from "./source-flags.ts";
import { addStateFlags, sourcesOrState } from "./state-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

interface Flags {
  readonly failOn: Severity | "never";
  readonly allowPartial?: boolean;
  readonly failOnPartial?: boolean;
  readonly explain?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

interface Outcome {
  readonly result: CheckResult;
  readonly fleet: LoadedFleet;
  readonly flags: Flags;
  /** The command again, as far as it says what to read. */
  readonly again: string;
}

const FORMATS: Formats<Outcome> = {
  text: ({ result, fleet, flags, again }, color) =>
    checkText(result, {
      color,
      explain: flags.explain ?? false,
      excerpt: excerptReader(fleet),
      again: flags.allowPartial || flags.failOn === "never" ? undefined : again,
    }),
  json: ({ result }) => jsonDocument(result),
  markdown: async ({ result }) => (await import("../report/check/markdown.ts")).checkMarkdown(result),
  junit: async ({ result, flags }) =>
    (await import("../report/check/junit.ts")).checkJunit(result, (finding) => fails(finding, flags)),
  github: async ({ result }) => (await import("../report/check/github.ts")).checkGithub(result),
  html: async ({ result }) => (await import("../report/html/check.ts")).checkHtml(result),
  async sarif({ result }) {
    const { checkSarif } = await import("../report/check/sarif.ts");
    const { ruleCatalogue } = await import("./catalogue.ts");
    return checkSarif(result, await ruleCatalogue());
  },
};

export function define(command: Command): void {
  command
    .description("Finds mistakes and risks in the sources, offline, and says what it could not analyse.")
    .addArgument(pathsArgument());
  addReportFlags(command, FORMATS)
    .addOption(
      new Option("--fail-on <SEVERITY>", "exit 1 on a finding at least this severe")
        .choices([...SEVERITIES, "never"])
        .default("error"),
    )
    .option("--allow-partial", "do not fail on gaps: the parts that could not be evaluated")
    .addOption(
      new Option("--fail-on-partial", "exit 1 on every gap, even one that is accepted or harmless").conflicts(
        "allowPartial",
      ),
    )
    .option("--explain", "list every root, and all that was skipped, waived or baselined")
    .option("--baseline <FILE>", "set aside the findings that this file records")
    .addOption(
      new Option("--write-baseline <FILE>", "record today's findings in a file").conflicts([
        "baseline",
        "clusters",
      ]),
    );
  addSourceFlags(addStateFlags(addClustersFlag(command))).addHelpText(
    "after",
    examples(
      ["Review a repository", "fleetward check examples/fleet"],
      [
        "Annotate a pull request, and keep a SARIF file",
        "fleetward check -o github --report sarif=check.sarif",
      ],
      ["Accept what is there today", "fleetward check --write-baseline fleetward-baseline.json"],
      ["Then fail on anything new", "fleetward check --baseline fleetward-baseline.json --fail-on warning"],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  checkReportFiles(command, terminal);
  const baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline, terminal.cwd);
  const fleet = await sourcesOrState(command.args, command, terminal);
  terminal.status("Checking");
  const review = await checkFleet(fleet, new Date());
  const result =
    flags.writeBaseline === undefined
      ? review.against(baseline)
      : record(review, flags.writeBaseline, terminal);
  await writeReports({ result, fleet, flags, again: commandAgain(command) }, FORMATS, command, terminal);
  return exitCode(result, flags, terminal);
}

function record(review: CheckedFleet, file: string, terminal: Terminal): CheckResult {
  const unchanged = review.against(undefined);
  // A run from the wrong folder must not empty the file.
  if (unchanged.summary.coverage === "none") return unchanged;
  const baseline = review.baseline(hiddenAt(terminal));
  writeWholeFiles([[resolve(terminal.cwd, file), formatBaseline(baseline)]]);
  const result = review.against(baseline);
  terminal.err(`Recorded ${counted(result.baselined.length, "finding")} in ${file}.\n`);
  return result;
}

function fails(finding: CheckFinding, { failOn, allowPartial }: Flags): boolean {
  if (failOn === "never") return false;
  return finding.unknown && finding.severity !== "error"
    ? isRiskyGap(finding) && !allowPartial
    : isAtLeast(finding.severity, failOn);
}

function exitCode(
  { findings, waived, baselined, summary }: CheckResult,
  flags: Flags,
  terminal: Terminal,
): ExitCode {
  const hasFailed = findings.some((finding) => fails(finding, flags));
  // Sources that were found but are all broken are a verdict; finding no sources is not.
  const isBroken =
    hasFailed && findings.some((finding) => finding.severity === "error" && !isAboutNoSource(finding));
  if (summary.coverage === "none" && !isBroken) {
    terminal.err(
      "error: nothing was analysed; name a folder with sources, or see what was skipped with --explain\n",
    );
    return 2;
  }
  const isPartial =
    summary.coverage !== "complete" || [...findings, ...waived, ...baselined].some(({ unknown }) => unknown);
  return hasFailed || (flags.failOnPartial && isPartial) ? 1 : 0;
}

function isAboutNoSource({ rule, file, message }: Finding): boolean {
  return rule === "source/no-root" || (rule === "source/missing-file" && message.startsWith(`${file} `));
}
