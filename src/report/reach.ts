import type { Finding } from "../core/finding.ts";
import { LIMITS } from "../core/limits.ts";
import { formatPosition } from "../core/origin.ts";
import { describeSet } from "../apis/compute-firewall/model.ts";
import { describeFlow } from "../apis/compute-firewall/traffic/flow.ts";
import type { Decision, Part, Verdict } from "../apis/compute-firewall/traffic/reach.ts";
import { printable } from "./terminal-text.ts";

export interface NetworkReach {
  readonly network: string;
  readonly scope: string | undefined;
  readonly verdict: Verdict;
  readonly parts: readonly Part[];
  readonly truncated: boolean;
  /** What may hold further rules, or make these match differently. */
  readonly unseen: readonly string[];
}

export interface ReachResult {
  readonly verdict: Verdict;
  /** Whether any of the traffic passes in any network; null when that is unknown. */
  readonly allowed: boolean | null;
  /** False when something is unseen. */
  readonly certain: boolean;
  readonly networks: readonly NetworkReach[];
  readonly notes: readonly string[];
  readonly outsideTheModel: string;
}

const VERDICTS: Readonly<Record<Verdict, string>> = {
  allowed: "allowed",
  denied: "denied",
  partly: "partly allowed",
  unknown:
    "unknown, since Google does not say whether a rule with only tags or accounts as its source matches IPv6",
};

export function describeGap(gap: Finding): string {
  return `${formatPosition(gap)}: ${gap.message}`;
}

export function reachText({ networks, notes, outsideTheModel }: ReachResult, isListing: boolean): string {
  const unseen = new Set(networks.flatMap((network) => network.unseen));
  const lines = [
    ...networks.flatMap((network) => networkLines(network, isListing)),
    "",
    ...[...unseen].map((gap) => `Not seen: ${gap}`),
    ...notes.map((note) => `Note: ${note}.`),
    `Outside the model: ${outsideTheModel}.`,
  ];
  return lines.map((line) => `${printable(line)}\n`).join("");
}

function networkLines(reach: NetworkReach, isListing: boolean): string[] {
  const { verdict, parts, truncated, unseen } = reach;
  const listed = verdict === "denied" ? "reaches nothing" : "reaches";
  const words = isListing && verdict !== "unknown" ? listed : VERDICTS[verdict];
  return [
    `${describeSet(reach)}: ${words}${unseen.length > 0 ? ", by the rules that are known" : ""}`,
    ...parts.flatMap((part) => [
      `  ${verdict === "partly" ? (part.allowed ? "allowed: " : "denied: ") : ""}${describeFlow(part)}`,
      ...part.decisions.flatMap(decisionLines),
    ]),
    ...(truncated ? [`  and more: the list stops at ${LIMITS.trafficFlows}; narrow the question`] : []),
  ];
}

function decisionLines({ direction, allowed, rules }: Decision): string[] {
  const start = `    ${direction.toLowerCase()} ${allowed ? "allowed" : "denied"} by`;
  if (rules.length === 0) return [`${start} the implied rule`];
  return rules.map(
    ({ name, priority, file, line }) => `${start} ${name}, priority ${priority} (${file}:${line})`,
  );
}
