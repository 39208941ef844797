import { jsonDocument } from "../../core/json.ts";
import type { Position } from "../../core/origin.ts";
import type { RuleInfo } from "../../model/rule.ts";
import { VERSION } from "../../core/version.ts";
import { printable } from "../terminal-text.ts";
import { fingerprintOf } from "../../model/results/fingerprint.ts";
import type { CheckFinding, CheckResult, Related } from "../../model/results/check.ts";
import { coverageLines, messageLines } from "./wording.ts";

const LEVELS = { error: "error", warning: "warning", info: "note" } as const;

/**
 * SARIF 2.1.0, as one run whatever the number of clusters. Waived and baselined findings are only
 * counted, since not every viewer honours suppressions.
 */
export function checkSarif(result: CheckResult, catalogue: readonly RuleInfo[]): string {
  const used = new Set(result.findings.map(({ rule }) => rule));
  const { coverage } = result.summary;
  const run = {
    tool: {
      driver: {
        name: "fleetward",
        version: VERSION,
        rules: catalogue.filter(({ id }) => used.has(id)).map(descriptor),
      },
    },
    invocations: [
      {
        executionSuccessful: coverage !== "none",
        toolExecutionNotifications: [
          {
            level: coverage === "complete" ? "note" : "warning",
            message: plain(coverageLines(result, Infinity)),
          },
        ],
      },
    ],
    columnKind: "utf16CodeUnits",
    results: result.findings.map(sarifResult),
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return jsonDocument(log);
}

function descriptor({ id, severity, title, explanation, fix, cis = [], nist = [] }: RuleInfo): object {
  return {
    id,
    shortDescription: { text: title },
    fullDescription: { text: explanation },
    help: { text: fix },
    defaultConfiguration: { level: LEVELS[severity] },
    properties: { tags: [...cis.map((item) => `CIS ${item}`), ...nist.map((item) => `NIST ${item}`)] },
  };
}

function sarifResult(finding: CheckFinding): object {
  const { rule, severity, object, roots, clusters, related = [] } = finding;
  const placed = related.filter((step): step is Related & Position => step.file !== undefined);
  return {
    ruleId: rule,
    level: LEVELS[severity],
    message: plain(messageLines(finding)),
    locations: [location(finding)],
    relatedLocations: placed.map((step, i) => ({
      id: i + 1,
      message: plain([step.message]),
      ...location(step),
    })),
    partialFingerprints: { "fleetward/v1": fingerprintOf(finding) },
    properties: { object, roots, clusters },
  };
}

function location({ file, line, column }: Position): object {
  const uri = file.split("/").map(encodeURIComponent).join("/");
  return {
    physicalLocation: { artifactLocation: { uri }, region: { startLine: line, startColumn: column } },
  };
}

/** Even in plain SARIF text, brackets make links and braces make placeholders. */
function plain(lines: readonly string[]): { text: string } {
  return {
    text: lines
      .map(printable)
      .join("\n")
      .replaceAll(/[\\[\]]/g, "\\$&")
      .replaceAll(/[{}]/g, "$&$&"),
  };
}
