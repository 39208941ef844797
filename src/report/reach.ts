import { LIMITS } from "../core/limits.ts";
import { printable } from "../core/terminal-text.ts";
import type { NetworkReach, ReachResult, TrafficDecision, TrafficVerdict } from "../model/results/reach.ts";
import { describeFlow, describeSet } from "../model/traffic.ts";

const VERDICTS: Readonly<Record<TrafficVerdict, string>> = {
  allowed: "allowed",
  denied: "denied",
  partly: "partly allowed",
  unknown:
    "unknown, since Google does not say whether a rule with only tags or accounts as its source matches IPv6",
};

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

function decisionLines({ direction, allowed, rules }: TrafficDecision): string[] {
  const start = `    ${direction.toLowerCase()} ${allowed ? "allowed" : "denied"} by`;
  if (rules.length === 0) return [`${start} the implied rule`];
  return rules.map(
    ({ name, priority, file, line }) => `${start} ${name}, priority ${priority} (${file}:${line})`,
  );
}
