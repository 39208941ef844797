import { describeEscalation, grantSite, hopsOf, ruleSite } from "../../../apis/rbac/chain.ts";
import type { Route } from "../../../apis/rbac/graph.ts";
import type { Proof } from "../../../apis/rbac/holder.ts";
import type { RbacSite } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { groupBy, type Group } from "../../../core/groups.ts";
import type { Evidence } from "../../../model/rule.ts";

/** Items that belong to the same thing, compared by identity, and are of the same sort. */
export function groupByOwner<T>(
  items: Iterable<T>,
  keyOf: (item: T) => readonly [unknown, string],
): Group<T>[] {
  const byOwner = groupBy(items, (item) => keyOf(item)[0]);
  return [...byOwner.values()].flatMap((own) => [...groupBy(own, (item) => keyOf(item)[1]).values()]);
}

/** The line to change: the rule when its role serves this one binding, else the subject's place in the binding. */
export function siteToFix(proof: Proof, { grantsOfRole }: Review): RbacSite | undefined {
  const [{ grant, rule }] = proof;
  const grants = (grant.role && grantsOfRole.get(grant.role)) ?? [];
  const isShared = grants.some(({ binding }) => binding !== grant.binding);
  return (isShared ? undefined : rule.site) ?? grantSite(proof) ?? ruleSite(proof);
}

/** A route's hops, each with its line and its assumption. */
export function chainOf(route: Route): Evidence[] {
  return hopsOf(route).map((hop) => ({
    message: describeEscalation(hop),
    subject: hop.subject,
    assumption: hop.assumption,
    ...(ruleSite(hop.proof) ?? grantSite(hop.proof)),
  }));
}
