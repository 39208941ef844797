import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { writeWholeFiles } from "../adapters/whole-file.ts";
import { isAtLeast, SEVERITIES, type Finding, type Severity } from "../core/finding.ts";
import { jsonDocument } from "../core/json.ts";
import { counted } from "../core/words.ts";
import { formatBaseline, readBaseline } from "../engine/check/baseline.ts";
import { checkFleet, type Review } from "../engine/check/check.ts";
import { excerptReader } from "../engine/check/excerpts.ts";
import type { Fleet } from "../model/fleet.ts";
import type { CheckResult } from "../model/results/check.ts";
import { checkText } from "../report/check/text.ts";
import { examples } from "./command.ts";
import { pathsArgument } from "./common-flags.ts";
import { addReportFlags, checkReportFiles, writeReports, type Formats } from "./report-flags.ts";
import { addClustersFlag, addSourceFlags } from "./source-flags.ts";
import { addStateFlags, sourcesOrState } from "./state-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

interface Flags {
  readonly failOn: Severity | "never";
  readonly failOnPartial?: boolean;
  readonly explain?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

interface Outcome {
  readonly result: CheckResult;
  readonly fleet: Fleet;
  readonly flags: Flags;
}

const FORMATS: Formats<Outcome> = {
  text: ({ result, fleet, flags }, color) =>
    checkText(result, { color, explain: flags.explain ?? false, excerpt: excerptReader(fleet) }),
  json: ({ result }) => jsonDocument(result),
  markdown: async ({ result }) => (await import("../report/check/markdown.ts")).checkMarkdown(result),
  junit: async ({ result, flags }) =>
    (await import("../report/check/junit.ts")).checkJunit(result, ({ severity }) => fails(severity, flags)),
  github: async ({ result }) => (await import("../report/check/github.ts")).checkGithub(result),
  html: async ({ result }) => (await import("../report/html/check.ts")).checkHtml(result),
  async sarif({ result }) {
    const { checkSarif } = await import("../report/check/sarif.ts");
    const { allRules } = await import("../engine/check/catalogue.ts");
    return checkSarif(result, await allRules());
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
    .option("--fail-on-partial", "also exit 1 when a root is not fully analysed")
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
  await writeReports({ result, fleet, flags }, FORMATS, command, terminal);
  return exitCode(result, flags, terminal);
}

function record(review: Review, file: string, terminal: Terminal): CheckResult {
  const unchanged = review.against(undefined);
  // A run from the wrong folder must not empty the file.
  if (unchanged.summary.coverage === "none") return unchanged;
  const baseline = review.baseline(hiddenAt(terminal));
  writeWholeFiles([[resolve(terminal.cwd, file), formatBaseline(baseline)]]);
  const result = review.against(baseline);
  terminal.err(`Recorded ${counted(result.baselined.length, "finding")} in ${file}.\n`);
  return result;
}

function fails(severity: Severity, { failOn }: Flags): boolean {
  return failOn !== "never" && isAtLeast(severity, failOn);
}

function exitCode({ findings, summary }: CheckResult, flags: Flags, terminal: Terminal): ExitCode {
  const hasFailed = findings.some(({ severity }) => fails(severity, flags));
  // Sources that were found but are all broken are a verdict; finding no sources is not.
  const isBroken =
    hasFailed && findings.some((finding) => finding.severity === "error" && !isAboutNoSource(finding));
  if (summary.coverage === "none" && !isBroken) {
    terminal.err(
      "error: nothing was analysed; name a folder with sources, or see what was skipped with --explain\n",
    );
    return 2;
  }
  return hasFailed || (flags.failOnPartial && summary.coverage !== "complete") ? 1 : 0;
}

function isAboutNoSource({ rule, file, message }: Finding): boolean {
  return rule === "source/no-root" || (rule === "source/missing-file" && message.startsWith(`${file} `));
}
