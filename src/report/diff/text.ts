import { paint, printable, type Style } from "../terminal-text.ts";
import type { Change, DiffResult, Level } from "../../model/results/diff.ts";
import {
  alike,
  bodyOf,
  closingLines,
  findingLines,
  findingsHeading,
  othersLine,
  verdictOf,
} from "./wording.ts";

interface TextOptions {
  readonly color: boolean;
  /** Leave nothing out. */
  readonly explain: boolean;
}

const STYLES: Readonly<Record<Level, Style>> = { high: "red", medium: "yellow", low: "cyan" };
const INDENT = " ".repeat(8);
const SHOWN = { alike: 3, evidence: 6, findings: 10, files: 3 };

export function diffText(result: DiffResult, { color, explain }: TextOptions): string {
  const most = (what: keyof typeof SHOWN): number => (explain ? Infinity : SHOWN[what]);
  const block = (change: Change): string[] => [
    `${paint(STYLES[change.severity], change.severity.toUpperCase().padEnd(INDENT.length), color)}${printable(change.message)}`,
    ...bodyOf(change, most("evidence")).map((line) => INDENT + printable(line)),
  ];
  const changes = alike(result.changes).flatMap((group) => {
    const others = group.length > most("alike") + 1 ? group.slice(most("alike")) : [];
    return [
      ...group.slice(0, group.length - others.length).map(block),
      others.length > 0 ? [`${INDENT}${printable(othersLine(others))} (--explain)`] : [],
    ];
  });
  return [
    [verdictOf(result)],
    ...changes,
    findingsBlock(result, most("findings")),
    closingLines(result, most("files")).map(printable),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

function findingsBlock({ findings }: DiffResult, most: number): string[] {
  const lines = findingLines(findings);
  if (lines.length === 0) return [];
  return [
    findingsHeading(findings),
    ...lines.slice(0, most).map((line) => `  ${printable(line)}`),
    ...(lines.length > most ? [`  and ${lines.length - most} more (--explain)`] : []),
  ];
}
