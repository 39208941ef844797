// Sentences that every format of `diff` shares.
import { groupBy, type Group } from "../../core/groups.ts";
import { counted, someOf } from "../../core/words.ts";
import type { CheckFinding, Related } from "../../model/results/check.ts";
import { fieldChangeLines } from "../field-changes.ts";
import { printable } from "../terminal-text.ts";
import {
  LEVELS,
  type Area,
  type Change,
  type ComparedSide,
  type DiffResult,
  type Hop,
} from "../../model/results/diff.ts";

/** `3 of 4 clusters change: 2 high, 1 low`. It is an all clear only if nothing is left unsaid. */
export function verdictOf({ changes, summary, findings }: DiffResult): string {
  if (changes.length === 0) {
    const count = findings.introduced.length;
    return `No change in meaning${count > 0 ? `, but ${counted(count, "new finding")}` : ""}`;
  }
  const { clusters, unknown } = summary;
  const levels = LEVELS.filter((level) => summary[level] > 0).map((level) => `${summary[level]} ${level}`);
  const extent = clusters?.changed
    ? `${clusters.changed} of ${counted(clusters.total, "cluster")} ${clusters.changed === 1 ? "changes" : "change"}`
    : counted(changes.length, "change");
  return `${extent}: ${levels.join(", ")}${unknown > 0 ? `; ${unknown} not evaluated` : ""}`;
}

function placeOf({ file, line, side }: { file?: string; line?: number; side?: string }): string {
  return file === undefined ? "" : `${file}:${line}${side === "base" ? " in the base" : ""}`;
}

function describeDetail(detail: Related): string {
  const { message, assumption } = detail;
  return `${message}${detail.file ? ` (${placeOf(detail)})` : ""}${assumption ? `; assumes: ${assumption}` : ""}`;
}

function describeHop({ subject, action, becomes, ...rest }: Hop, index: number): string {
  return describeDetail({
    ...rest,
    message: `${index + 1}. ${subject} ${action}${becomes ? `, and so acts as ${becomes}` : ""}`,
  });
}

const LONGEST_LINE = 400;

/** What follows a change's message. `most` limits the lines of evidence, never its place or its fix. */
export function bodyOf(change: Change, most: number): string[] {
  const { where, clusters, details, chain = [], fields = [], hint } = change;
  const evidence = [
    ...details.map(describeDetail),
    ...fields.flatMap((field) => fieldChangeLines(field, false)),
  ];
  const shown =
    evidence.length > most + 1
      ? [...evidence.slice(0, most), `and ${evidence.length - most} more lines (--explain)`]
      : evidence;
  return [
    ...(where ? [`${clusters.length > 0 ? "on" : "in"} ${where}`] : []),
    ...chain.map(describeHop),
    ...shown.map((line) => (most === Infinity ? line : shortened(line))),
    `caused by ${placeOf(change)}`,
    ...(hint ? [`fix: ${hint}`] : []),
  ];
}

export function shortened(line: string): string {
  const text = printable(line);
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
}

/** Changes of one sort that one line causes at one place, such as the policies that share a selector. */
export function alike(changes: readonly Change[]): Group<Change>[] {
  const groups = groupBy(changes, (change) => {
    const { severity, area, effect, where, chain } = change;
    return [severity, area, effect, where, placeOf(change), chain !== undefined].join("\n");
  });
  return [...groups.values()];
}

export function othersLine(others: readonly Change[]): string {
  return `and ${others.length} more like it: ${someOf(
    others.map(({ subject }) => subject),
    5,
  )}`;
}

export function findingLines({ introduced, resolved }: DiffResult["findings"]): string[] {
  return [
    ...introduced.map((finding) => findingLine("+", finding)),
    ...resolved.map((finding) => findingLine("-", finding)),
  ];
}

export function findingsHeading({ introduced, resolved }: DiffResult["findings"]): string {
  return `Findings of check: ${introduced.length} introduced, ${resolved.length} resolved`;
}

function findingLine(sign: "+" | "-", { severity, rule, file, line, message }: CheckFinding): string {
  return `${sign} ${severity} ${rule} ${file}:${line}: ${message}`;
}

const AREA_NAMES: readonly (readonly [Area, string])[] = [
  ["access", "access"],
  ["traffic", "traffic"],
  ["secrets", "secrets"],
  ["policy", "policies"],
];

function describeSide({ name, commit }: ComparedSide): string {
  return commit && !commit.startsWith(name) ? `${name} (${commit.slice(0, 12)})` : name;
}

/** What was compared, and what was not. */
export function closingLines(
  { base, head, changes, unreadFiles, otherFiles, summary }: DiffResult,
  mostFiles: number,
): string[] {
  const quiet = AREA_NAMES.filter(([area]) => !changes.some((change) => change.area === area)).map(
    ([, name]) => name,
  );
  const partial = [base, head].filter(({ coverage }) => coverage === "partial").map(({ name }) => name);
  const rows: [string, string | false][] = [
    ["Compared", `${describeSide(base)} with ${describeSide(head)}`],
    // What could not be evaluated may belong to any area.
    ["Unchanged", changes.length > 0 && summary.unknown === 0 && quiet.join(", ")],
    [
      "Partial",
      partial.length > 0 &&
        `${partial.join(" and ")}; \`fleetward check\` says which parts cannot be evaluated`,
    ],
    [
      "Edited",
      otherFiles.length > 0 &&
        `${counted(otherFiles.length, "source file")} that no change points to: ${someOf(otherFiles, mostFiles)}`,
    ],
    [
      "Not read",
      unreadFiles.length > 0 &&
        `${counted(unreadFiles.length, "changed file")} that no source uses: ${someOf(unreadFiles, mostFiles)}`,
    ],
  ];
  return rows.flatMap(([name, text]) => (text ? `${name.padEnd(10)} ${text}` : []));
}
