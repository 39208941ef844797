import { formatPosition } from "../../core/origin.ts";
import { paint, printable, type Style } from "../terminal-text.ts";
import type { CheckFinding, CheckResult } from "../../model/results/check.ts";
import { coverageLines, messageLines } from "./wording.ts";

interface TextOptions {
  readonly color: boolean;
  /** Also list every root, and what was skipped, waived and baselined. */
  readonly explain: boolean;
  /** The finding's source line, where showing it is safe. */
  readonly excerpt: (finding: CheckFinding) => string | undefined;
}

const STYLES: Readonly<Record<string, Style>> = { error: "red", warning: "yellow", info: "cyan" };
const UNKNOWNS_SHOWN = 3;
const EXCERPT_WIDTH = 120;

export function checkText(result: CheckResult, options: TextOptions): string {
  const { shown, counts } = options.explain
    ? { shown: result.findings, counts: [] }
    : abridged(result.findings);
  const blocks = [...shown.map((finding) => findingBlock(finding, options)), counts];
  if (options.explain) blocks.push(inventory(result).map(printable));
  blocks.push(coverageLines(result, options.explain ? Infinity : undefined).map(printable));
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

/** Unknowns of one cause are all alike, and would bury the mistakes. */
function abridged(findings: readonly CheckFinding[]): { shown: CheckFinding[]; counts: string[] } {
  const seen = new Map<string, number>();
  const shown = findings.filter(({ unknown, rule }) => {
    if (unknown) seen.set(rule, (seen.get(rule) ?? 0) + 1);
    return !unknown || (seen.get(rule) ?? 0) <= UNKNOWNS_SHOWN;
  });
  const counts = [...seen]
    .filter(([, count]) => count > UNKNOWNS_SHOWN)
    .map(([rule, count]) => `unknown  ${count - UNKNOWNS_SHOWN} more of ${rule} (--explain)`);
  return { shown, counts };
}

function findingBlock(finding: CheckFinding, { color, excerpt }: TextOptions): string[] {
  const { severity, unknown, rule } = finding;
  const lines = messageLines(finding).map((line) => `  ${printable(line)}`);
  const label = paint(STYLES[severity] ?? "dim", (unknown ? "unknown" : severity).padEnd(8), color);
  return [
    `${label} ${printable(formatPosition(finding))}  ${paint("dim", rule, color)}`,
    ...lines.slice(0, 1),
    ...excerptLines(finding, excerpt(finding)).map((line) => paint("dim", line, color)),
    ...lines.slice(1),
  ];
}

function excerptLines({ line, column }: CheckFinding, text: string | undefined): string[] {
  if (!text?.trim()) return [];
  const start = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
  const shown = (end: number): string => printable(text.slice(start, end).replaceAll("\t", " "));
  const end = start + EXCERPT_WIDTH;
  return [
    `    ${line} | ${shown(end)}${text.length > end ? "…" : ""}`,
    `    ${" ".repeat(String(line).length)} | ${" ".repeat(shown(column - 1).length)}^`,
  ];
}

function inventory({ roots, skipped, waived, baselined }: CheckResult): string[] {
  const named = (finding: CheckFinding): string => `${formatPosition(finding)}  ${finding.rule}`;
  return [
    ...roots.map(({ status, path, kind, reasons }) =>
      [`${status.padEnd(9)} ${path} (${kind})`, ...reasons].join("; "),
    ),
    ...skipped.flatMap(({ reason, files }) => files.map((file) => `skipped   ${file}: ${reason}`)),
    ...waived.map((finding) => `waived    ${named(finding)}: ${finding.waiver.reason}`),
    ...baselined.map((finding) => `baselined ${named(finding)}`),
  ];
}
