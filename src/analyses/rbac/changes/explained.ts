import { admit, storedName } from "../../../apis/rbac/admit.ts";
import { isPermitted } from "../../../apis/rbac/coverage.ts";
import { roleKey, type Rbac, type RoleName } from "../../../apis/rbac/model.ts";
import { readRules } from "../../../apis/rbac/read.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import { oncePer } from "../../../core/memo.ts";
import { covering, UNEXPLAINED, type Explained } from "../../../model/diff/comparison.ts";
import type { Placed } from "../../../model/placed.ts";

const BINDING = covering("subjects", "roleRef", "metadata.namespace");
const ROLE = covering("rules", "metadata.namespace");

const boundIn = oncePer(
  ({ before, live }: States) => new Set([before, live].flatMap(({ rbac }) => boundRoles(rbac))),
);

export function explainedByAccess(versions: readonly Placed[], states: States): Explained | undefined {
  const [first, second] = versions as [Placed, Placed?];
  const gap = versions.flatMap((placed) => admit(placed).gaps).find(({ kind }) => kind !== "incomplete");
  if (gap)
    return {
      ...UNEXPLAINED,
      notEvaluated: gap.kind === "rejected" ? `the API server would reject it: ${gap.message}` : gap.message,
    };
  const name = storedName(first);
  if (!name) return undefined;
  if (!name.kind.endsWith("Role"))
    return versions.every(({ object }) => object.roleRef) ? BINDING : undefined;
  // A role that nothing here binds may be bound elsewhere, and a selector may match roles from elsewhere.
  const isTold =
    boundIn(states).has(roleKey(name)) || (second !== undefined && isRewrite(first, second, name));
  return isTold ? { ...ROLE, coversPresence: !first.object.aggregationRule } : undefined;
}

/** The roles whose rules reach a subject, directly or by aggregation. */
function boundRoles({ grants }: Rbac): string[] {
  const roles = new Set(grants.flatMap(({ role }) => role ?? []));
  return [...roles].flatMap((role) => [roleKey(role), ...role.rules.map(({ owner }) => roleKey(owner))]);
}

function isRewrite(one: Placed, other: Placed, name: RoleName): boolean {
  const [these, those] = [readRules(one.object, name, undefined), readRules(other.object, name, undefined)];
  return these.every((rule) => isPermitted(rule, those)) && those.every((rule) => isPermitted(rule, these));
}
