import { trafficKey, type FirewallRule } from "../../apis/compute-firewall/model.ts";
import { verdictChanges, type TrafficChanges } from "../../apis/compute-firewall/traffic/changes.ts";
import { groupBy } from "../../core/groups.ts";
import type { Fleet } from "../../model/fleet.ts";
import { firewallsOf, type FleetRuleSet } from "./rule-sets.ts";

export interface NetworkChanges extends TrafficChanges {
  readonly network: string;
  /** Which one it is, where several networks share the name. */
  readonly scope: string | undefined;
  readonly clusters: readonly string[];
}

/** The traffic that one revision of a fleet opens and closes against another, for each network that has any. */
export function compareTraffic(base: Fleet, head: Fleet): NetworkChanges[] {
  const [before, after] = [setsOf(base), setsOf(head)];
  const names = new Set([...before.keys(), ...after.keys()]);
  const networks = [...names].flatMap((network) =>
    pairsOf(before.get(network) ?? [], after.get(network) ?? []).map(({ old, next, places }) => {
      const clusters = new Set([...(old?.clusters ?? []), ...(next?.clusters ?? [])]);
      const own = places.filter((place) => clusters.has(place));
      return {
        network,
        scope: (next ?? old)?.scope,
        clusters: own.length > 0 ? own : [...clusters],
        ...verdictChanges(old?.rules ?? [], reviewed(next, old)),
      };
    }),
  );
  return networks.filter(({ changes }) => changes.length > 0);
}

/** A rule with a mistake counts where it is new or edited. In the base it never does: correcting it opens traffic. */
function reviewed(next: FleetRuleSet | undefined, old: FleetRuleSet | undefined): FirewallRule[] {
  const earlier = new Set(old?.meant.map(trafficKey));
  return [...(next?.rules ?? []), ...(next?.meant ?? []).filter((rule) => !earlier.has(trafficKey(rule)))];
}

function setsOf(fleet: Fleet): Map<string, FleetRuleSet[]> {
  return groupBy(
    firewallsOf(fleet).sets.filter(({ isLive }) => isLive),
    ({ network }) => network,
  );
}

interface Pair {
  readonly old: FleetRuleSet | undefined;
  readonly next: FleetRuleSet | undefined;
  readonly places: readonly string[];
}

function pairsOf(before: readonly FleetRuleSet[], after: readonly FleetRuleSet[]): Pair[] {
  const placesOf = (sets: readonly FleetRuleSet[]): string[] =>
    sets.flatMap(({ places }) => (places.length > 0 ? places : [""]));
  const at = (sets: readonly FleetRuleSet[], place: string): FleetRuleSet | undefined =>
    sets.find(({ places }) => places.includes(place)) ?? sets.find(({ places }) => places.length === 0);
  // A folder that was renamed still holds the same network.
  if (
    before.length === 1 &&
    after.length === 1 &&
    [...before, ...after].every(({ clusters }) => clusters.length === 0)
  )
    return [{ old: before[0], next: after[0], places: [] }];
  const pairs = [...new Set(placesOf([...before, ...after]))].map((place) => ({
    old: at(before, place),
    next: at(after, place),
    place,
  }));
  // The whole network is not gone, or new, when the other side only sees it from each of its places.
  const isPairedElsewhere = ({ old, next }: (typeof pairs)[number]): boolean =>
    pairs.some((other) => other.old && other.next && (other.old === old || other.next === next));
  const kept = pairs.filter(
    (pair) => pair.place !== "" || (pair.old && pair.next) || !isPairedElsewhere(pair),
  );
  const groups = groupBy(kept, ({ old, next }) =>
    [old && before.indexOf(old), next && after.indexOf(next)].join(),
  );
  return [...groups.values()].map((same) => ({ ...same[0], places: same.map(({ place }) => place) }));
}
