// What could overturn an answer about traffic.
import { isListed, type DeclaredRule } from "../../apis/compute-firewall/declared.ts";
import { ACTUATION_MODE, isPaused } from "../../apis/compute-firewall/manage/annotations.ts";
import { resourceName } from "../../apis/compute-firewall/names.ts";
import { extentOf, overlap, type Extent } from "../../core/extent.ts";
import { tidyFindings, warningAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { valueAt } from "../../core/value.ts";
import type { Fleet } from "../../model/fleet.ts";
import { gapOfPolicy, policiesIn } from "./policies.ts";
import { REFERENT_READS, RULE_READS } from "./reads.ts";
import { isRefusal } from "./rules/fields.ts";

export interface TrafficGap extends Finding {
  /** Set when all that is missing is one rule: it can only allow more, or only deny more. */
  readonly only?: "allow" | "deny";
}

export type GapFinder = (own: readonly DeclaredRule[]) => TrafficGap[];

/** The fields that put a rule on its network. */
const PLACING = [["metadata"], ["spec", "networkRef"]].map((path) => ({ path }));

/**
 * Gives the gaps of the network that some of the fleet's rules make up. Rules act on a network wherever they are
 * declared, so a gap anywhere may hold one for any. Only a field of a known rule bears on that rule's network alone.
 */
export function gapFinder(fleet: Fleet, declared: readonly DeclaredRule[]): GapFinder {
  const namespaces = new Set(
    declared.map(({ source }) => identityOf(source.object).namespace).filter(Boolean),
  );
  const referents = REFERENT_READS.flatMap((extent) => {
    if (extent.kind === "Namespace") return [...namespaces].map((name) => ({ ...extent, name }));
    return namespaces.size > 0 ? extent : [];
  });
  const { gaps } = fleet.coverage([...RULE_READS, ...referents]);
  const extentsOf = (rules: readonly DeclaredRule[]): Extent[] =>
    rules.map(({ source }) => extentOf(source.object));
  const known = gaps.length > 0 ? extentsOf(declared) : [];
  const isField = (hidden: Extent): boolean =>
    hidden.name !== undefined && !overlap([hidden], PLACING) && overlap([hidden], known);
  const ofFields = new Set(gaps.filter(({ mayHide }) => mayHide.every(isField)));
  const live = fleet.destinations.filter(({ isInForce }) => isInForce);
  const everywhere = [...gaps.filter((gap) => !ofFields.has(gap)), ...policiesIn(live).map(gapOfPolicy)];
  return (own) => {
    // A rule that is left out says so itself.
    const counted = ofFields.size > 0 ? extentsOf(own.filter(({ rule }) => rule)) : [];
    const fields = [...ofFields].filter(({ mayHide }) => overlap(mayHide, counted));
    return tidyFindings([...everywhere, ...fields, ...own.flatMap(gapsOfRule)]);
  };
}

/** A rule that cannot be read is left out. One that Google would refuse counts as it is meant, but may not exist. */
function gapsOfRule(declared: DeclaredRule): TrafficGap[] {
  const { rule, source, flaws } = declared;
  const flaw = flaws.find((each) => (rule ? !isListed(declared) && isRefusal(declared, each) : each.isFatal));
  if (!flaw) return isPaused(source.object) ? [pausedRule(declared)] : [];
  const refuser = flaw.kind === "invalid-annotation" ? "the controller" : "Google Cloud";
  const outcome = rule ? `counts, but ${refuser} would refuse it` : "is left out";
  const message = `the rule ${resourceName(source.object)} ${outcome}: ${flaw.message}`;
  const gap = warningAt(source.origin(flaw.path), {
    rule: "firewall/not-analysed",
    message,
    hint: flaw.hint,
  });
  const [only, both] = (["allow", "deny"] as const).filter((action) =>
    valueAt(source.object, "spec", action),
  );
  // One that counts may turn out not to exist, which cuts the other way.
  return [rule || both ? gap : { ...gap, only }];
}

function pausedRule({ source }: DeclaredRule): Finding {
  return warningAt(source.origin(["metadata", "annotations", ACTUATION_MODE]), {
    rule: "firewall/not-analysed",
    message: `the rule ${resourceName(source.object)} counts, but is paused, so the cloud may differ`,
    hint: "remove the annotation to have the rule kept in line",
  });
}
