import { closureOf } from "../../core/groups.ts";
import { matchesSelector } from "../../core/selector.ts";
import type { PolicyRule, Role } from "./model.ts";

type Written = Omit<Role, "rules">;

/** The rules of each aggregating ClusterRole, once the aggregation controller has settled. */
export function aggregate(clusterRoles: readonly Written[]): Map<Written, PolicyRule[]> {
  const aggregating = clusterRoles.filter(({ selectors }) => selectors.length > 0);
  const selected = new Map(
    aggregating.map((role) => [
      role,
      clusterRoles.filter(
        (other) => other !== role && role.selectors.some((one) => matchesSelector(one, other.labels)),
      ),
    ]),
  );
  const feeders = new Map(aggregating.map((role) => [role, closureOf(selected.get(role), selected)]));
  // The controller leaves hand-written rules alone while it finds none to replace them. In a cycle they
  // can come back from a role that copied them, which depends on timing, so there they are counted.
  const replaced = new Set(
    aggregating.filter((role) => {
      const all = [...(feeders.get(role) ?? [])];
      return !all.includes(role) && all.some(({ written }) => written.length > 0);
    }),
  );
  return new Map(
    aggregating.map((role) => [
      role,
      [...new Set([role, ...(feeders.get(role) ?? [])])].flatMap((one) =>
        replaced.has(one) ? [] : one.written,
      ),
    ]),
  );
}
