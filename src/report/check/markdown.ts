import { formatPosition } from "../../core/origin.ts";
import { counted } from "../../core/words.ts";
import { markdownBlock, markdownCode } from "../markup.ts";
import type { CheckFinding, CheckResult } from "../../model/results/check.ts";
import { coverageLines, messageLines, resultLine } from "./wording.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const BUDGET = 60_000;
const LONGEST_LINE = 1000;

/** One comment for a pull request, worst first. Its first line lets a workflow find and update it. */
export function checkMarkdown(result: CheckResult): string {
  const blocks = [
    "<!-- fleetward check -->",
    `## fleetward check: ${resultLine(result)}`,
    markdownBlock(coverageLines(result).map(shortened)),
  ];
  let length = blocks.join().length;
  for (const [index, finding] of result.findings.entries()) {
    const block = findingBlock(finding);
    length += block.length + 2;
    if (length > BUDGET) {
      blocks.push(
        `${counted(result.findings.length - index, "more finding")} did not fit: run \`fleetward check\`.`,
      );
      break;
    }
    blocks.push(block);
  }
  return `${blocks.join("\n\n")}\n`;
}

function findingBlock(finding: CheckFinding): string {
  const label = finding.unknown ? "unknown" : finding.severity;
  const head = `**${label}** ${markdownCode(formatPosition(finding))} ${markdownCode(finding.rule)}`;
  return `${head}\n\n${markdownBlock(messageLines(finding).map(shortened))}`;
}

function shortened(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line;
}
