// Effective permissions per subject and scope, and how those of two clusters differ.
import { CLUSTER_WIDE, type Permission } from "../../model/access.ts";
import { permissionsLeft } from "./coverage.ts";
import type { Grant, Justification, Rbac } from "./model.ts";
import { group, implicitGroups, MASTERS, type Subject } from "./subjects.ts";

export interface EffectivePermission extends Justification {
  readonly subject: Subject;
  /** A namespace, or `CLUSTER_WIDE`. */
  readonly scope: string;
  /** The rule, or in a difference the part of it that is new. */
  readonly permission: Permission;
}

/** What the grants give after aggregation. Paths count only through a ClusterRoleBinding. */
export function effectivePermissions(grants: readonly Grant[]): EffectivePermission[] {
  return grants.flatMap((grant) => {
    const { subject, binding, role } = grant;
    return (role?.rules ?? [])
      .filter((rule) => binding.scope === CLUSTER_WIDE || rule.nonResourceURLs.length === 0)
      .map((rule) => ({ subject, scope: binding.scope, permission: rule, grant, rule }));
  });
}

/** Every rule that a subject can use in a scope, those of its implicit groups included. */
export function heldIn(rbac: Rbac, subject: Subject, scope: string): Permission[] {
  const scopes = [...new Set([CLUSTER_WIDE, scope])];
  return [subject, ...implicitGroups(subject).map(group)]
    .flatMap(({ id }) => scopes.flatMap((one) => rbac.bySubject.get(id)?.get(one) ?? []))
    .flatMap(({ role }) => role?.rules ?? []);
}

/**
 * What subjects may do in `after` and not in `before`; swap the two for what they lose. Renaming, splitting
 * and reordering give nothing, nor does a grant that a wider one or an implicit group already gave.
 * A wildcard stays whole: going from `get` to `*` gains `*`.
 */
export function gainedPermissions(before: Rbac, after: Rbac): EffectivePermission[] {
  const gains: EffectivePermission[] = [];
  for (const [id, byScope] of after.bySubject) {
    if (id === group(MASTERS).id) continue;
    const everywhere = gainedIn(before, byScope.get(CLUSTER_WIDE) ?? [], []);
    for (const [scope, grants] of byScope)
      for (const gain of scope === CLUSTER_WIDE ? everywhere : gainedIn(before, grants, everywhere))
        gains.push(gain);
  }
  return gains;
}

/** For the grants of one subject in one scope. Each gain is listed once, under the first rule to give it. */
function gainedIn(
  before: Rbac,
  grants: readonly Grant[],
  listed: readonly EffectivePermission[],
): EffectivePermission[] {
  const [first] = grants;
  if (!first) return [];
  const known = [
    ...heldIn(before, first.subject, first.binding.scope),
    ...listed.map((one) => one.permission),
  ];
  return effectivePermissions(grants).flatMap((held) => {
    const parts = permissionsLeft(held.permission, known);
    if (parts.length > 0) known.push(held.permission);
    return parts.map((permission) => ({ ...held, permission }));
  });
}
