// An audit for a terminal: each cause once, under its policy, with the clusters that share it.
import { qualifiedName } from "../../core/identity.ts";
import { paint, printable, type Style } from "../../core/terminal-text.ts";
import { counted, someOf } from "../../core/words.ts";
import type {
  AuditCause,
  AuditedPolicy,
  AuditResult,
  CauseType,
  Compliance,
  FieldDifference,
} from "../../model/results/audit.ts";
import { formatFinding } from "../findings-text.ts";

export interface TextOptions {
  readonly color: boolean;
  /** Lists every cause, field and cluster, where otherwise the first few stand for the rest. */
  readonly isFull: boolean;
}

const STATES = ["NonCompliant", "Pending", "Unknown", "Compliant"] as const;
const STYLES: Readonly<Record<Compliance, Style>> = {
  NonCompliant: "red",
  Pending: "yellow",
  Unknown: "yellow",
  Compliant: "cyan",
};
const LABELS: Readonly<Record<CauseType, readonly [string, Style]>> = {
  error: ["error", "red"],
  forbidden: ["violation", "red"],
  missing: ["violation", "red"],
  mismatch: ["violation", "red"],
  pending: ["pending", "yellow"],
  unknown: ["unknown", "yellow"],
  note: ["note", "cyan"],
};
const FEW = 10;

interface Shared {
  readonly cause: AuditCause;
  readonly clusters: Set<string>;
}

export function auditText(result: AuditResult, options: TextOptions): string {
  const shared = result.causes.map((cause): Shared => ({ cause, clusters: new Set() }));
  const tallies = result.policies.map(() => ({ Compliant: 0, NonCompliant: 0, Pending: 0, Unknown: 0 }));
  for (const { name, policies } of result.clusters) {
    for (const { policy, compliant, causes } of policies) {
      const tally = tallies[policy];
      if (tally) tally[compliant]++;
      for (const index of causes) shared[index]?.clusters.add(name);
    }
  }
  const sections = result.policies.map((policy, index) => {
    const own = shared.filter(({ cause }) => cause.policy === index);
    return policyLines(policy, tallies[index], own, options);
  });
  const blocks = [
    ...sections.filter((lines) => lines.length > 1),
    sections.filter((lines) => lines.length === 1).flat(),
    clusterLines(result, options),
    summaryLines(result, options),
  ];
  const findings = result.findings.map((finding) => formatFinding(finding, options.color)).join("");
  return [findings, ...blocks.map((lines) => lines.map((line) => `${line}\n`).join(""))]
    .filter(Boolean)
    .join("\n");
}

function tallied(tally: Readonly<Record<Compliance, number>> | undefined, { color }: TextOptions): string {
  const parts = STATES.flatMap((state) =>
    tally?.[state] ? paint(STYLES[state], `${tally[state]} ${state}`, color) : [],
  );
  return parts.join(", ");
}

/** The first few items, and a line that counts the rest. */
function limited<T>(
  items: readonly T[],
  linesOf: (item: T) => string[],
  indent: string,
  { isFull }: TextOptions,
): string[] {
  const shown = isFull ? items : items.slice(0, FEW);
  const rest = items.length - shown.length;
  const lines = [...shown.flatMap(linesOf), ...(rest > 0 ? [`and ${rest} more; --explain lists them`] : [])];
  return lines.map((line) => indent + line);
}

function policyLines(
  policy: AuditedPolicy,
  tally: Readonly<Record<Compliance, number>> | undefined,
  causes: readonly Shared[],
  options: TextOptions,
): string[] {
  const name = printable(qualifiedName(policy));
  const state = tallied(tally, options) || (policy.disabled ? "disabled" : "not placed on these clusters");
  const weight = ({ cause }: Shared): number => ["red", "yellow", "cyan"].indexOf(LABELS[cause.type][1]);
  const worstFirst = causes.toSorted((a, b) => weight(a) - weight(b) || b.clusters.size - a.clusters.size);
  return [`${name}: ${state}`, ...limited(worstFirst, (each) => causeLines(each, options), "  ", options)];
}

function causeLines({ cause, clusters }: Shared, options: TextOptions): string[] {
  const { type, message, file, line, fields, enforcing, upstream, hint } = cause;
  const [label, style] = LABELS[type];
  const details = [
    `on ${someOf([...clusters], options.isFull ? Infinity : 5)}`,
    ...limited(fields, fieldLines, "", options),
    ...(enforcing ? [`enforcing would ${enforcing} it`] : []),
    ...(upstream ? [`a hub would say ${upstream.compliant}: ${upstream.reason}`] : []),
    ...(hint ? [`fix: ${hint}`] : []),
  ];
  const place = paint("dim", printable(`(${file}:${line})`), options.color);
  return [
    `${paint(style, label, options.color)}: ${printable(message)} ${place}`,
    ...details.map((text) => `  ${printable(text)}`),
  ];
}

function fieldLines({
  path,
  expected = "nothing",
  actual = "nothing",
  manager,
  file,
  line,
}: FieldDifference): string[] {
  return [
    path,
    `  expected ${expected} (${file}:${line})`,
    `  actual   ${actual}${manager ? ` (last set by ${manager})` : ""}`,
  ];
}

function clusterLines({ clusters }: AuditResult, options: TextOptions): string[] {
  const lost = clusters.filter(({ unreachable }) => unreachable !== undefined);
  const idle = clusters.filter(({ compliant }) => compliant === undefined).map(({ name }) => name);
  const label = paint("yellow", "unknown", options.color);
  return [
    ...limited(
      lost,
      ({ name, unreachable }) => [`${label}: ${printable(`${name} cannot be read: ${unreachable}`)}`],
      "",
      options,
    ),
    ...(idle.length > 0
      ? [printable(`No policy is placed on ${someOf(idle, options.isFull ? Infinity : 5)}.`)]
      : []),
  ];
}

function summaryLines({ summary, clusters, policies }: AuditResult, options: TextOptions): string[] {
  const counts = tallied(summary, options);
  const scope = `${counted(policies.length, "policy", "policies")} on ${counted(clusters.length, "cluster")}`;
  if (!counts) return [`Nothing was evaluated: ${scope}.`];
  const verdict = paint(STYLES[summary.verdict], summary.verdict, options.color);
  return [
    `${verdict}. ${scope}: ${counts}${summary.notPlaced > 0 ? `, ${summary.notPlaced} not placed` : ""}.`,
    ...(summary.complete ? [] : ["Parts of the sources could not be read, so policies may be missing."]),
  ];
}
