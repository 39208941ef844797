import { grantsFor } from "../../apis/rbac/authorize.ts";
import { buildRbac } from "../../apis/rbac/build.ts";
import { append } from "../../core/groups.ts";
import { describeIdentity } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { describeScopes } from "../../model/access.ts";
import type { GroupAccess } from "../../model/results/credentials.ts";

/** What these objects grant to each group, and so to every certificate that names it. */
export function groupAccess(groups: readonly string[], objects: readonly Sourced[]): GroupAccess[] {
  if (groups.length === 0) return [];
  const rbac = buildRbac(objects.map((source) => ({ ...source, intent: "applied", root: "" })));
  return [...new Set(groups)].map((group) => {
    const scopes = new Map<string, string[]>();
    for (const { binding } of grantsFor(rbac, { user: "", groups: [group] })) {
      const role = describeIdentity({ ...binding.roleRef, namespace: "" });
      append(scopes, role, binding.scope);
    }
    return { group, keeps: [...scopes].map(([role, where]) => `${role} ${describeScopes(where)}`) };
  });
}
