import type { Command } from "commander";
import { jsonDocument } from "../core/json.ts";
import { auditFleet } from "../engine/audit/audit.ts";
import { prepareSurvey } from "../engine/audit/survey.ts";
import type { AuditResult } from "../model/results/audit.ts";
import { auditText } from "../report/audit/text.ts";
import { examples } from "./command.ts";
import { pathsArgument, repeated } from "./common-flags.ts";
import { withProgress } from "./progress.ts";
import { addReportFlags, checkReportFiles, writeReports, type Formats } from "./report-flags.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import { addStateFlags, stateRequest } from "./state-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

interface Flags {
  readonly policy?: readonly string[];
  readonly hub?: string;
  readonly explain?: boolean;
}

interface Outcome {
  readonly result: AuditResult;
  readonly flags: Flags;
}

const FORMATS: Formats<Outcome> = {
  text: ({ result, flags }, color) => auditText(result, { color, isFull: flags.explain ?? false }),
  json: ({ result }) => jsonDocument(result),
  html: async (outcome) => (await import("../report/html/audit/page.ts")).auditHtml(forControls(outcome)),
  csv: async (outcome) => (await import("../report/audit/csv.ts")).auditCsv(forControls(outcome)),
  junit: async ({ result }) => (await import("../report/audit/junit.ts")).auditJunit(result),
};

/** `--policy` leaves policies out, and a control must not pass by part of its own. */
function forControls({ result, flags }: Outcome): AuditResult {
  return flags.policy ? { ...result, summary: { ...result.summary, complete: false } } : result;
}

export function define(command: Command): void {
  command
    .description(
      "Evaluates the sources' policies on live or saved clusters, with no hub and no agent. It changes nothing.",
    )
    .addArgument(pathsArgument());
  addReportFlags(addStateFlags(command), FORMATS)
    .option("--policy <NAME>", "only this policy, as NAME or NAMESPACE/NAME (repeatable)", repeated)
    .option("--hub <CLUSTER>", "the given cluster that answers the lookups of hub templates")
    .option("--explain", "list every cause, field and cluster");
  addSourceFlags(addClustersFlag(command)).addHelpText(
    "after",
    examples(
      ["Every cluster of fleetward.yaml, live", "fleetward audit"],
      ["Why is this policy NonCompliant there?", "fleetward audit --policy web-baseline --context prod-eu-1"],
      [
        "From saved clusters, keeping the result",
        "fleetward audit --snapshot snapshots --report json=audit.json",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  checkReportFiles(command, terminal);
  const survey = await prepareSurvey({
    ...(await sourceRequest(command.args, command, terminal)),
    ...stateRequest(command, terminal),
    policies: flags.policy,
    hub: flags.hub,
  });
  const progress = { label: "Auditing clusters", total: survey.clusters.length };
  const result = await withProgress(terminal, progress, (advance) => auditFleet(survey, advance));
  await writeReports({ result, flags }, FORMATS, command, terminal);
  if (result.clusters.some(({ policies }) => policies.length > 0))
    return result.summary.verdict === "Compliant" ? 0 : 1;
  const why =
    result.policies.length > 0
      ? "no policy is placed on these clusters"
      : "no Policy or ConfigurationPolicy was found in the sources";
  terminal.err(`error: nothing was audited: ${why}\n`);
  return 2;
}
