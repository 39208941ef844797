import {
  notesOn,
  notesOnRules,
  OUTSIDE_THE_MODEL,
  unresolvedAccounts,
} from "../../apis/compute-firewall/caveats.ts";
import type { FirewallRule } from "../../apis/compute-firewall/model.ts";
import { networkPath, parseNetwork } from "../../apis/compute-firewall/names.ts";
import {
  directionsBetween,
  familiesOf,
  parseEndpoint,
  type Question,
} from "../../apis/compute-firewall/question.ts";
import { parseService } from "../../apis/compute-firewall/services.ts";
import { planesOf, reach, reachable, type Planes } from "../../apis/compute-firewall/traffic/reach.ts";
import type { Finding } from "../../core/finding.ts";
import { fromSpans, type Interval } from "../../core/intervals.ts";
import { formatPosition } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { someOf } from "../../core/words.ts";
import { selectClusters } from "../../model/cluster-filter.ts";
import type { Cluster, Fleet } from "../../model/fleet.ts";
import type { Answerer, ReachQuestion } from "../../model/questions.ts";
import type { NetworkReach, ReachResult, TrafficVerdict } from "../../model/results/reach.ts";
import { ACCOUNT_PREFIX, type Direction, type Label } from "../../model/traffic.ts";
import { firewallsOf, type FleetRuleSet } from "./rule-sets.ts";

/** A rule set that is ready for questions. */
export interface Askable extends FleetRuleSet {
  readonly name: string;
  readonly planes: Planes;
  /** The tags and accounts that its rules name. */
  readonly labels: ReadonlySet<Label>;
  readonly unresolved: readonly string[];
  /** Only some of the fleet's sources were read. */
  readonly isPart: boolean;
}

export const reachOne: Answerer<"reach"> = (fleet, asked) => {
  const question = questionOf(asked);
  return answer(
    chooseNetworks(askableNetworks(fleet, asked.clusters), asked.network),
    question,
    asked.to === undefined,
  );
};

function questionOf(flags: ReachQuestion): Question {
  const [from, to] = [parseEndpoint(flags.from), parseEndpoint(flags.to ?? "instance")];
  return {
    from,
    to,
    services: fromSpans((flags.port ?? "all").split(",").map((text) => serviceFlag(text.trim()))),
    directions: flags.direction ? [flags.direction.toUpperCase() as Direction] : directionsBetween(from, to),
  };
}

/** Read as a protocol, `--port 22` would be denied where SSH is open. */
function serviceFlag(text: string): Interval {
  if (/^[\d-]+$/.test(text))
    throw new Error(
      `give each port its protocol, as in tcp/${text}; a protocol's number is written protocol/58`,
    );
  return serviceOf(text.replace(/^protocol[/:]/, ""));
}

/** Throws if the text is no service. */
export function serviceOf(written: string): Interval {
  const span = parseService(written);
  if (span) return span;
  throw new Error(
    `"${written}" is not a protocol with optional ports, such as tcp/22, udp/5000-5100 or icmp`,
  );
}

/**
 * Throws if the sources hold no rule, since every answer would then be a guess. `selector` leaves out the
 * networks that only other clusters declare rules for.
 */
export function askableNetworks(fleet: Fleet, selector?: string): Askable[] {
  const { sets, gaps } = firewallsOf(fleet);
  const live = sets.filter(({ isLive }) => isLive);
  if (live.length === 0) {
    const why = gaps.length > 0 ? someOf(gaps.map(describeGap)) : "name their files with -f PATH";
    throw new Error(`the sources hold no firewall rule that is in force; ${why}`);
  }
  const chosen = selector === undefined ? live : declaredOn(live, selectClusters(selector, fleet.inventory));
  const isPart = fleet.coverage([]).isPart;
  return chosen.map((set) => {
    const labels = new Set(set.rules.flatMap(({ targets, senders }) => [...targets, ...senders]));
    const { name } = parseNetwork(set.network);
    return {
      ...set,
      isPart,
      name,
      planes: planesOf(set.rules),
      labels,
      unresolved: unresolvedAccounts(labels),
    };
  });
}

function declaredOn(sets: readonly FleetRuleSet[], wanted: readonly Cluster[]): FleetRuleSet[] {
  const names = new Set(wanted.map(({ name }) => name));
  const chosen = sets.filter(
    ({ clusters }) => clusters.length === 0 || clusters.some((one) => names.has(one)),
  );
  if (chosen.length === 0) throw new Error(`no firewall rule is sent to ${someOf([...names])}`);
  return chosen;
}

/** The networks with a name, a path or a URL; all of them for none. Throws if there is no such network. */
export function chooseNetworks(all: readonly Askable[], wanted: string | undefined): readonly Askable[] {
  if (wanted === undefined) return all;
  const parsed = parseNetwork(wanted);
  const path = networkPath(parsed);
  const chosen = all.filter(({ network, name }) => (parsed.project ? network : name) === path);
  if (chosen.length > 0) return chosen;
  const known = [...new Set(all.map(({ network, name }) => (parsed.project ? network : name)))];
  throw new Error(
    `no rule is attached to the network ${wanted}; ${didYouMean(path, known, `there are ${someOf(known, 5)}`)}`,
  );
}

/** With `isListing`, the question's receiver is ignored, and the answer is all that its sender can reach. */
export function answer(sets: readonly Askable[], question: Question, isListing = false): ReachResult {
  if (familiesOf(question).length === 0) throw new Error("one end is IPv4 and the other is IPv6");
  const networks = sets.map((set): NetworkReach => {
    const { verdict, parts, isTruncated } = isListing
      ? reachable(set.planes, question.from, question.services)
      : reach(set.planes, question);
    const { network, scope } = set;
    return {
      network,
      scope,
      verdict,
      parts,
      truncated: isTruncated,
      unseen: unseenBy(set, question, isListing ? undefined : verdict),
    };
  });
  const verdict = overall(new Set(networks.map((network) => network.verdict)));
  return {
    verdict,
    allowed: verdict === "unknown" ? null : verdict !== "denied",
    certain: networks.every((network) => network.unseen.length === 0 && network.verdict !== "unknown"),
    networks,
    notes: [
      ...strangersIn(question, sets),
      ...notesOn(question),
      ...notesOnRules(decidersIn(networks, sets)),
    ],
    outsideTheModel: OUTSIDE_THE_MODEL,
  };
}

function decidersIn(networks: readonly NetworkReach[], sets: readonly Askable[]): FirewallRule[] {
  return networks.flatMap(({ parts }, index) => {
    const names = new Set(
      parts.flatMap(({ decisions }) => decisions.flatMap(({ rules }) => rules.map(({ name }) => name))),
    );
    return sets[index]?.rules.filter(({ name }) => names.has(name)) ?? [];
  });
}

/** A misspelt tag matches no rule, and so would pass for one that is shut out. */
function strangersIn({ from, to }: Question, sets: readonly Askable[]): string[] {
  return [...new Set([...from.labels, ...to.labels])]
    .filter((label) => !sets.some(({ labels }) => labels.has(label)))
    .map((label) => `no rule names ${label}`);
}

function overall(verdicts: ReadonlySet<TrafficVerdict>): TrafficVerdict {
  if (verdicts.size === 1) return [...verdicts][0] as TrafficVerdict;
  return verdicts.has("allowed") || verdicts.has("partly") ? "partly" : "unknown";
}

/** A further allow cannot overturn `allowed`, nor a further deny `denied`. */
function unseenBy(
  { gaps, unresolved, isPart }: Askable,
  { from, to }: Question,
  verdict?: TrafficVerdict,
): string[] {
  const settled = verdict === "allowed" ? "allow" : verdict === "denied" && "deny";
  const asksByEmail = [...from.labels, ...to.labels].some(
    (label) => label.startsWith(ACCOUNT_PREFIX) && label.includes("@"),
  );
  const accounts = asksByEmail ? unresolved : [];
  return [
    ...gaps.filter(({ only }) => only !== settled).map(describeGap),
    ...(isPart ? ["the rules of the other sources of fleetward.yaml"] : []),
    ...accounts.map((label) => `the email of ${label}, which may be the account asked about`),
  ];
}

function describeGap(gap: Finding): string {
  return `${formatPosition(gap)}: ${gap.message}`;
}
