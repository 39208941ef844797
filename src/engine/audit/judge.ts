// Hands each policy that reaches a cluster to the evaluator of its kind.
import { createHash, randomBytes } from "node:crypto";
import type { Sourced } from "../../core/origin.ts";
import type { ClusterView } from "../../model/cluster-view.ts";
import type { Arrival, Inner, Judge, PolicyRouting, Site } from "../../model/evaluator.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Gap } from "../../model/gap.ts";
import { isNeeded } from "../../model/row.ts";
import { lastOfEach, NOTHING_WRONG, together, type Verdict } from "../../model/verdict.ts";
import { gapsWithin } from "./gaps.ts";

export interface AuditSources {
  readonly fleet: LoadedFleet;
  readonly routing: PolicyRouting;
  /** The policies that no deliverer sends, and that are audited on every cluster. */
  readonly bare: readonly Sourced[];
  /** Those that were asked about. Others are evaluated only where these depend on them. */
  readonly policies: readonly Sourced[];
  /** The gaps of the sources that bear on policies. */
  readonly hidden: readonly Gap[];
  readonly time: Date;
}

export interface JudgedPolicy {
  readonly source: Sourced;
  readonly verdict: Verdict;
  readonly isEnforced: boolean;
}

export async function clusterJudge({
  fleet,
  routing,
  bare,
  policies,
  hidden,
  time,
}: AuditSources): Promise<(name: string, view: ClusterView, hub: ClusterView | undefined) => JudgedPolicy[]> {
  const seed = randomBytes(32);
  let drawn = 0;
  // Each round must render what the last did, or a random value would be sent for a dry run for ever.
  const draw = (outputLength: number): Uint8Array =>
    createHash("shake256", { outputLength }).update(seed).update(String(drawn++)).digest();
  const outside = { now: () => time.getTime(), randomBytes: draw, encryptionKey: randomBytes(32) };
  const all = fleet.roots.flatMap(({ objects }) => objects);
  const rows = await Promise.all(
    fleet.features.evaluators.map(async (row) => ({
      row,
      judge: await (await row.load()).prepare(all, outside),
    })),
  );
  const judgeOf = (policy: Sourced): Judge | undefined =>
    rows.find(({ row }) => isNeeded(row, [policy]))?.judge;
  const wanted = new Set(policies.map(({ object }) => object));
  const withGaps = (arrival: Arrival): Arrival => {
    const { policy, gap = [] } = arrival;
    const own = hidden.length > 0 ? gapsWithin([policy, ...routing.placersOf(policy)], hidden) : [];
    return own.length > 0 ? { ...arrival, gap: together(own.concat(gap)) } : arrival;
  };
  return (name, view, hub) => {
    drawn = 0;
    const routed = routing.siteAt(name);
    const arrivals = [...bare.map((policy) => ({ policy })), ...routed.arrivals].map(withGaps);
    const site = { ...routed, view, arrivals, ...(hub && { hub: () => hub.lookup }) };
    const inner = innerAt(site, judgeOf);
    return arrivals.flatMap((arrival) => {
      const judge = wanted.has(arrival.policy.object) && judgeOf(arrival.policy);
      if (!judge) return [];
      const verdict = concluded(arrival, judge.evaluate(arrival, site, inner));
      return { source: arrival.policy, verdict, isEnforced: judge.isEnforced(arrival) };
    });
  };
}

function innerAt(site: Site, judgeOf: (policy: Sourced) => Judge | undefined): Inner {
  return function inner(template, deliver) {
    const judge = judgeOf(template);
    if (!judge) return undefined;
    const sent = deliver();
    if ("policy" in sent) return judge.evaluate(sent, site, inner);
    return together([sent, judge.withhold?.(template, sent, site) ?? NOTHING_WRONG]);
  };
}

const RANK = { Compliant: 0, Unknown: 1, NonCompliant: 2 };

/** An object that several templates name is listed once, with its worst verdict. */
function concluded({ gap }: Arrival, verdict: Verdict): Verdict {
  const passedFirst = verdict.relatedObjects.toSorted((a, b) => RANK[a.compliant] - RANK[b.compliant]);
  const whole = { ...verdict, relatedObjects: lastOfEach(passedFirst) };
  return gap ? { ...together([gap, whole]), compliant: "Unknown" } : whole;
}
