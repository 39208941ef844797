import { counted } from "../../core/words.ts";
import { markdownBlock, markdownCode } from "../markup.ts";
import type { Change, DiffResult } from "../../model/results/diff.ts";
import {
  alike,
  bodyOf,
  closingLines,
  findingLines,
  findingsHeading,
  othersLine,
  shortened,
  verdictOf,
} from "./wording.ts";

/** GitHub refuses a comment of more than 65,536 characters. The rest is room for the findings and the closing. */
const BUDGET = 50_000;
const FINDINGS_BUDGET = 8000;
const ALIKE_SHOWN = 10;
const EVIDENCE_SHOWN = 20;

/** One comment for a pull request, worst first. Its first line lets a workflow find and update it. */
export function diffMarkdown(result: DiffResult): string {
  const blocks = ["<!-- fleetward diff -->", `## fleetward diff: ${verdictOf(result)}`];
  let [length, shown] = [0, 0];
  for (const { text, count } of alike(result.changes).flatMap(entriesOf)) {
    length += text.length + 2;
    if (length > BUDGET) break;
    blocks.push(text);
    shown += count;
  }
  const rest = result.changes.length - shown;
  if (rest > 0) blocks.push(`**${counted(rest, "more change")} did not fit**: run \`fleetward diff\`.`);
  blocks.push(...findingsBlock(result), markdownBlock(closingLines(result, 10).map(shortened)));
  return `${blocks.join("\n\n")}\n`;
}

function entriesOf(group: readonly Change[]): { text: string; count: number }[] {
  const others = group.slice(ALIKE_SHOWN);
  return [
    ...group.slice(0, ALIKE_SHOWN).map((change) => ({ text: changeBlock(change), count: 1 })),
    ...(others.length > 0
      ? [{ text: markdownCode(shortened(othersLine(others))), count: others.length }]
      : []),
  ];
}

function changeBlock(change: Change): string {
  const { severity, effect, message, where } = change;
  const title = `**${severity}**, ${effect}: ${markdownCode(shortened(message))}${where ? ` in ${markdownCode(shortened(where))}` : ""}`;
  const lines = bodyOf({ ...change, where: "" }, EVIDENCE_SHOWN).map(shortened);
  return `${title}\n\n${folded(change.hint ? "Details and fix" : "Details", lines)}`;
}

function folded(summary: string, lines: readonly string[]): string {
  return `<details><summary>${summary}</summary>\n\n${markdownBlock(lines)}\n\n</details>`;
}

function findingsBlock({ findings }: DiffResult): string[] {
  const all = findingLines(findings);
  let length = 0;
  const lines = all
    .map(shortened)
    .filter((line) => (length += markdownBlock([line]).length) <= FINDINGS_BUDGET);
  const rest = all.length > lines.length ? [`and ${all.length - lines.length} more`] : [];
  const summary = findingsHeading(findings);
  return all.length > 0 ? [folded(summary, [...lines, ...rest])] : [];
}
