// The lines behind a permission, for the analyses that tell how access changes.
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import type { DestinationDiff } from "../../model/diff/comparison.ts";
import type { Leftover } from "../../model/diff/rollout.ts";
import { on, opposite, type SideName, type SidePosition } from "../../model/diff/sides.ts";
import { hopsOf } from "./chain.ts";
import type { Route } from "./graph.ts";
import { roleKey, type Justification, type RbacSite } from "./model.ts";

/** `Group support`. */
export function spoken(id: string): string {
  return id.replace("/", " ");
}

/** The fields that make a permission what it is. */
function sitesOf({ grant, rule }: Justification): RbacSite[] {
  const { source } = grant.binding;
  const role = rule.site?.source;
  const isAggregated = role && grant.role && roleKey(rule.owner) !== roleKey(grant.role);
  return [
    grant.site,
    rule.site,
    source && { source, path: ["roleRef"] },
    source && { source, path: ["metadata", "namespace"] },
    isAggregated ? { source: role, path: ["metadata", "labels"] } : undefined,
  ].filter((site) => site !== undefined);
}

export function sourcesBehind(evidence: readonly Justification[]): Sourced[] {
  return [...new Set(evidence.flatMap(sitesOf).map(({ source }) => source))];
}

/** The side in whose files an object of the live state is written. */
export function sideOf(source: Sourced, { stale }: DestinationDiff, side: SideName): SideName {
  return stale.has(source) ? "base" : side;
}

/** The edited line behind some evidence. */
export function causeOf(
  evidence: readonly Justification[],
  side: SideName,
  place: DestinationDiff,
): SidePosition {
  const own = evidence.flatMap(sitesOf).filter(({ source }) => sideOf(source, place, side) === side);
  // Where Kubernetes ships both the grant and the rule, some edited role must have joined them.
  const editedRole = (each: SideName): SidePosition | undefined => {
    const source = place.pairs
      .flatMap((pair) => pair[each])
      .find(({ object }) => identityOf(object).kind.includes("Role"));
    return source && place.causeOf(each, [{ source, path: [] }]);
  };
  const unedited = (): SidePosition | undefined => {
    const [other] = evidence.flatMap(sitesOf);
    return other && on(sideOf(other.source, place, side), other.source.origin(other.path));
  };
  return (place.causeOf(side, own) ??
    editedRole(side) ??
    editedRole(opposite(side)) ??
    unedited()) as SidePosition;
}

/** What keeps some evidence alive. */
export function leftoversBehind(
  evidence: readonly Justification[],
  { leftovers }: DestinationDiff,
): Leftover[] {
  const sources = new Set(sourcesBehind(evidence));
  const direct = leftovers.filter(({ placed }) => sources.has(placed));
  // Otherwise it is a label or a selector of aggregation that stays.
  return direct.length > 0 ? direct : leftovers.filter(({ placed }) => placed.object.kind === "ClusterRole");
}

export function causeOfRetention(evidence: readonly Justification[], place: DestinationDiff): SidePosition {
  const sites = evidence.flatMap(sitesOf).filter(({ source }) => sideOf(source, place, "head") === "base");
  return place.causeOf("base", sites) ?? causeOf(evidence, "base", place);
}

export function evidenceAlong(route: Route): Justification[] {
  return hopsOf(route).flatMap(({ proof }) => proof);
}
