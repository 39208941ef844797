// Which differences in an object are already told by their meaning, so that a rewrite gives no field diff.
import { holdsTemplate, type Placed } from "../../model/placed.ts";
import type { Path } from "../../core/value.ts";
import { readDeclared } from "../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { admit, storedName } from "../../apis/rbac/admit.ts";
import { isCovered } from "../../apis/rbac/coverage.ts";
import { roleKey, type Rbac, type RoleName } from "../../apis/rbac/model.ts";
import { readRules } from "../../apis/rbac/read.ts";
import { objectKey } from "./pairs.ts";
import type { States } from "../../apis/rbac/rollout-states.ts";
import type { Both } from "./sides.ts";

export interface Accounting {
  /** Another area tells what it means that the object is new or gone. */
  readonly coversPresence: boolean;
  readonly coversField: (path: Path) => boolean;
  /** Why the object's meaning cannot be worked out. */
  readonly doubt?: string;
}

const NOTHING: Accounting = { coversPresence: false, coversField: () => false };

const covering = (...fields: string[]): Accounting => ({
  coversPresence: true,
  coversField: (path) => fields.some((field) => `${path.join(".")}.`.startsWith(`${field}.`)),
});

const TRAFFIC =
  "allow deny direction priority disabled networkRef resourceID sourceRanges sourceTags sourceServiceAccounts destinationRanges targetTags targetServiceAccounts";
export const FIREWALL = covering(...TRAFFIC.split(" ").map((field) => `spec.${field}`));
const BINDING = covering("subjects", "roleRef", "metadata.namespace");
const ROLE = covering("rules", "metadata.namespace");
const SELECTION = covering("spec.predicates", "spec.clusterSelector", "placementRef", "subjects");

/** `explained` holds the placements and bindings of the policies that move anywhere, by `objectKey`. */
export function accountedFor(
  explained: ReadonlySet<string>,
  states: States | undefined,
): (versions: Both<Placed | undefined>) => Accounting {
  let bound: Set<string> | undefined;
  return ({ base, head }) => {
    const present = [head, base].filter((placed) => placed !== undefined);
    const [first] = present as [Placed];
    if (present.some(({ hasTemplates, object }) => hasTemplates && holdsTemplate(object, /\{\{/)))
      return { ...NOTHING, doubt: "a template decides part of it" };
    if (!states || first.intent !== "applied") return NOTHING;
    if (!first.via && explained.has(objectKey(first.object))) return SELECTION;
    if (isComputeFirewall(first.object)) return firewallAccounting(present);
    return rbacAccounting(
      present,
      () => (bound ??= new Set([states.before, states.live].flatMap(({ rbac }) => boundRoles(rbac)))),
    );
  };
}

function rbacAccounting(versions: readonly Placed[], bound: () => ReadonlySet<string>): Accounting {
  const [first, second] = versions as [Placed, Placed?];
  const gap = versions.flatMap((placed) => admit(placed).gaps).find(({ kind }) => kind !== "incomplete");
  if (gap)
    return {
      ...NOTHING,
      doubt: gap.kind === "rejected" ? `the API server would reject it: ${gap.message}` : gap.message,
    };
  const name = storedName(first);
  if (!name) return NOTHING;
  if (!name.kind.endsWith("Role")) return versions.every(({ object }) => object.roleRef) ? BINDING : NOTHING;
  // A role that nothing here binds may be bound elsewhere, and a selector may match roles from elsewhere.
  const isTold = bound().has(roleKey(name)) || (second !== undefined && isRewrite(first, second, name));
  return isTold ? { ...ROLE, coversPresence: !first.object.aggregationRule } : NOTHING;
}

function firewallAccounting(versions: readonly Placed[]): Accounting {
  const unread = readDeclared(versions, []).find(({ rule }) => !rule);
  return unread
    ? { ...NOTHING, doubt: unread.flaws.find(({ isFatal }) => isFatal)?.message ?? "the rule cannot be read" }
    : FIREWALL;
}

/** The roles whose rules reach a subject, directly or by aggregation. */
function boundRoles({ grants }: Rbac): string[] {
  const roles = new Set(grants.flatMap(({ role }) => role ?? []));
  return [...roles].flatMap((role) => [roleKey(role), ...role.rules.map(({ owner }) => roleKey(owner))]);
}

function isRewrite(one: Placed, other: Placed, name: RoleName): boolean {
  const [these, those] = [readRules(one.object, name, undefined), readRules(other.object, name, undefined)];
  return these.every((rule) => isCovered(rule, those)) && those.every((rule) => isCovered(rule, these));
}
