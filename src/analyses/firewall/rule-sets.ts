// Rules act on a network, not on a cluster, so they are gathered from the whole fleet. Only a stated project
// says that two places mean one network: `default` in a namespace `net` may be another in each environment.
import { tidyFindings, warningAt, type Finding } from "../../core/finding.ts";
import { groupBy, numbering } from "../../core/groups.ts";
import { byBytes } from "../../core/order.ts";
import { API_KIND } from "../../apis/compute-firewall/api.ts";
import type { Declared } from "../../apis/compute-firewall/declared.ts";
import { ACTUATION_MODE, isPaused } from "../../apis/compute-firewall/manage/annotations.ts";
import { trafficKey, type RuleSet } from "../../apis/compute-firewall/model.ts";
import { resourceName } from "../../apis/compute-firewall/names.ts";
import { isRefusal } from "./rules/fields.ts";
import type { Fleet } from "../../model/fleet.ts";
import { homesOf, strayGaps, type Home } from "./homes.ts";

export interface FleetRuleSet extends RuleSet {
  /** The clusters whose objects declare its rules. */
  readonly clusters: readonly string[];
  /** What pairs it with a set of another revision. Empty for the network that is the same everywhere. */
  readonly places: readonly string[];
  /** False for rules that are sent to no cluster. */
  readonly isLive: boolean;
}

export interface Firewalls {
  readonly homes: readonly Home[];
  readonly sets: readonly FleetRuleSet[];
  /** What is unknown and may hold rules of any network, including one that has no set. Each set has these too. */
  readonly gaps: readonly Finding[];
}

export interface Member extends Declared {
  readonly home: Home;
  /** Set when it belongs to no network beyond its home. */
  readonly scope: Home | undefined;
}

export function firewallsOf(fleet: Fleet): Firewalls {
  const homes = homesOf(fleet);
  const gaps = tidyFindings(strayGaps(fleet, homes));
  const groups = groupBy(membersOf(homes), ({ network, scope }) => `${network}\n${scope?.label ?? ""}`);
  const all = [...groups.values()].flatMap((members) => variantsOf(members, gaps));
  const sets = [...groupBy(all, ({ network }) => network).values()].flatMap(labelled);
  return { homes, gaps, sets: sets.toSorted((a, b) => byBytes(a.network, b.network)) };
}

export function membersOf(homes: readonly Home[]): Member[] {
  return homes.flatMap((home) => {
    const anchored = new Set(
      home.declared.filter(({ isAnchored }) => isAnchored).map(({ network }) => network),
    );
    return home.declared.map((declared) => ({
      ...declared,
      home,
      scope: home.isLive && anchored.has(declared.network) ? undefined : home,
    }));
  });
}

export function isListed({ source }: Declared): boolean {
  return source.object.kind === API_KIND;
}

export function contentOf({ rule, network }: Declared): string {
  return rule ? network + trafficKey(rule) : "";
}

/**
 * A declared rule replaces the listed one of its name, as applying it would. Where homes disagree on a rule,
 * each gets its own view of the network: together, one's deny could hide what the other opens.
 */
function variantsOf(members: readonly [Member, ...Member[]], gaps: readonly Finding[]): FleetRuleSet[] {
  const claims = [...groupBy(members, ({ source }) => resourceName(source.object)).values()].map((same) =>
    same.every(isListed) ? same : same.filter((member) => !isListed(member)),
  );
  const isDisputed = (same: readonly Member[]): boolean =>
    same.length > 1 && new Set(same.map(contentOf)).size > 1;
  const rivals = new Set(claims.filter(isDisputed).flatMap((same) => same.map(({ home }) => home)));
  const [{ network, scope }] = members;
  if (rivals.size < 2) return [setOf(network, claims, scope, gaps)];
  return [...rivals].map((rival) => {
    const seen = claims.map((same) => same.filter(({ home }) => home === rival || !rivals.has(home)));
    return setOf(network, seen, rival, gaps);
  });
}

function setOf(
  network: string,
  claims: readonly Member[][],
  scope: Home | undefined,
  gaps: readonly Finding[],
): FleetRuleSet {
  const homes = [...new Set(claims.flat().map(({ home }) => home))];
  const distinct = claims.flatMap((same) =>
    same.length > 1 ? [...groupBy(same, contentOf).values()].map(([first]) => first) : same,
  );
  return {
    network,
    scope: scope?.label,
    places: scope?.places ?? [],
    isLive: scope?.isLive ?? true,
    clusters: [...new Set(homes.flatMap(({ clusters }) => clusters))],
    rules: distinct.flatMap(({ rule }) => rule ?? []),
    gaps: tidyFindings([...gaps, ...homes.flatMap((home) => home.gaps), ...distinct.flatMap(doubtsOn)]),
  };
}

/** A rule that cannot be read is left out. One that Google would refuse counts as it is meant, but may not exist. */
function doubtsOn(declared: Declared): Finding[] {
  const { rule, source, flaws } = declared;
  const flaw = flaws.find((each) => (rule ? !isListed(declared) && isRefusal(declared, each) : each.isFatal));
  if (!flaw) return isPaused(source.object) ? [pausedRule(declared)] : [];
  const refuser = flaw.kind === "invalid-annotation" ? "the controller" : "Google Cloud";
  const outcome = rule ? `counts, but ${refuser} would refuse it` : "is left out";
  const message = `the rule ${resourceName(source.object)} ${outcome}: ${flaw.message}`;
  return [warningAt(source.origin(flaw.path), { rule: "firewall/not-analysed", message, hint: flaw.hint })];
}

function pausedRule({ source }: Declared): Finding {
  return warningAt(source.origin(["metadata", "annotations", ACTUATION_MODE]), {
    rule: "firewall/not-analysed",
    message: `the rule ${resourceName(source.object)} counts, but is paused, so the cloud may differ`,
    hint: "remove the annotation to have the rule kept in line",
  });
}

/** Joins the sets of one network that hold the very same objects, and drops a scope that tells nothing apart. */
function labelled(sets: readonly FleetRuleSet[]): FleetRuleSet[] {
  const numberOf = numbering();
  const keyOf = ({ rules, places, isLive, gaps }: FleetRuleSet): string =>
    [
      isLive,
      places.length > 0,
      gaps.length,
      rules.map((rule) => numberOf(rule.source.object) + trafficKey(rule)),
    ].join();
  const groups = sets.length > 1 ? [...groupBy(sets, keyOf).values()] : [sets];
  return groups.map((same) => {
    const first = same[0] as FleetRuleSet;
    return {
      ...first,
      scope:
        groups.length === 1 && first.isLive
          ? undefined
          : same.flatMap(({ scope }) => scope ?? []).join(", ") || undefined,
      places: same.flatMap(({ places }) => places),
      clusters: [...new Set(same.flatMap(({ clusters }) => clusters))],
    };
  });
}
