import type { Evidence } from "../../../core/rule.ts";
import { describeHop, grantSite, hopsOf, ruleSite } from "../chain.ts";
import type { Route } from "../graph.ts";
import type { Proof } from "../holder.ts";
import type { Site } from "../model.ts";
import type { Review } from "../review.ts";

export type Group<T> = [T, ...T[]];

/** Items that belong to the same thing, compared by identity, and are of the same sort. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => readonly [unknown, string]): Group<T>[] {
  const groups = new Map<unknown, Map<string, Group<T>>>();
  for (const item of items) {
    const [owner, sort] = keyOf(item);
    const sorts = groups.get(owner) ?? new Map<string, Group<T>>();
    const group = sorts.get(sort);
    if (group) group.push(item);
    else groups.set(owner, sorts.set(sort, [item]));
  }
  return [...groups.values()].flatMap((sorts) => [...sorts.values()]);
}

/** The line to change: the rule when its role serves this one binding, else the subject's place in the binding. */
export function siteToFix(proof: Proof, { grantsOfRole }: Review): Site | undefined {
  const [{ grant, rule }] = proof;
  const grants = (grant.role && grantsOfRole.get(grant.role)) ?? [];
  const isShared = grants.some(({ binding }) => binding !== grant.binding);
  return (isShared ? undefined : rule.site) ?? grantSite(proof) ?? ruleSite(proof);
}

/** A route's hops, each with its line and its assumption. */
export function chainOf(route: Route): Evidence[] {
  return hopsOf(route).map((hop) => ({
    message: describeHop(hop),
    assumption: hop.assumption,
    ...(ruleSite(hop.proof) ?? grantSite(hop.proof)),
  }));
}
