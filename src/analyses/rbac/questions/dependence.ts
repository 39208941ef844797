// What the answer about one caller depends on, so that a gap elsewhere leaves it certain.
import { storedName } from "../../../apis/rbac/admit.ts";
import { knownOf, type AccessView, type Dependence } from "../../../apis/rbac/answers.ts";
import { allows, authorize, grantsFor, namespaceOf } from "../../../apis/rbac/authorize.ts";
import {
  roleKey,
  type Grant,
  type Justification,
  type Role,
  type RoleName,
} from "../../../apis/rbac/model.ts";
import { readRoleRef } from "../../../apis/rbac/read.ts";
import { GRANT_READS } from "../../../apis/rbac/reads.ts";
import { MASTERS } from "../../../apis/rbac/subjects.ts";
import { extentOf, overlap, type Extent } from "../../../core/extent.ts";
import { valueAt, type Path } from "../../../core/value.ts";
import { CLUSTER_WIDE, type AccessRequest, type Caller } from "../../../model/access.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Scoped } from "../../../model/results/access.ts";

/** What could give a caller more in a namespace, or without one anywhere. With a request, only what could allow it. */
export function moreFor(
  view: AccessView,
  caller: Caller,
  namespace?: string,
  request?: AccessRequest,
): Dependence {
  const grants = grantsFor(view.rbac, caller, namespace);
  const bindings = GRANT_READS.flatMap((extent) => {
    if (extent.kind === "Role" || extent.kind === "ClusterRole") return [];
    if (extent.kind !== "RoleBinding") return extent;
    return namespace === CLUSTER_WIDE ? [] : { ...extent, namespace };
  });
  return {
    reads: [...bindings, ...grants.flatMap(({ binding, role }) => roleReads(binding.roleRef, role))],
    matters(hidden) {
      const binding = bindingWith(hidden, view);
      if (!binding) return true;
      if (hidden.path?.[0] === "roleRef") return grants.some((grant) => grant.binding.source === binding);
      return hidden.path?.[0] !== "subjects" || !request || mayAllow(binding, request, view);
    },
  };
}

/** An aggregating role takes the rules of any other whose labels it selects. */
function roleReads({ kind, namespace, name }: RoleName, role: Role | undefined): Extent[] {
  const whole = GRANT_READS.filter((extent) => extent.kind === kind);
  return role?.selectors.length
    ? whole
    : whole.map((extent) => ({ ...extent, name, namespace: namespace || undefined }));
}

/** The one binding that a hidden field is of. */
function bindingWith(hidden: Extent, { rbac }: AccessView): Placed | undefined {
  if (!hidden.path || !hidden.name || !hidden.kind?.endsWith("Binding")) return undefined;
  const [only, other] = rbac.objects.filter(
    ({ object, intent }) =>
      intent === "applied" && object.kind === hidden.kind && overlap([extentOf(object)], [hidden]),
  );
  return other ? undefined : only;
}

function mayAllow(binding: Placed, request: AccessRequest, view: AccessView): boolean {
  const name = readRoleRef(binding.object, storedName(binding)?.namespace ?? CLUSTER_WIDE);
  const role = name && view.rbac.roles.get(roleKey(name));
  if (!role || role.rules.some((rule) => allows(rule, request))) return true;
  return !knownOf(view, { reads: roleReads(role, role) }).complete;
}

/**
 * What could take a grant away. RBAC only adds, so that is no hidden object, but only a hidden part of the very
 * fields that give it, such as a rule's `resourceNames`.
 */
function lessFor({ grant, rule }: Justification): Dependence {
  const fieldsAt = (site: Grant["site"], ...more: Path[]): Extent[] =>
    site
      ? [site.path, ["metadata", "namespace"], ...more].map((path) => extentOf(site.source.object, path))
      : [];
  // Beside a field that is written, a gap only adds: further items or namespaces, or a template that matches nothing.
  const isWritten = ({ kind, path = [] }: Extent): boolean =>
    path.length > 0 &&
    [grant.site, rule.site].some(
      (site) => site?.source.object.kind === kind && valueAt(site?.source.object, ...path) !== undefined,
    );
  const reads = [...fieldsAt(grant.site, ["roleRef"]), ...fieldsAt(rule.site)];
  return {
    reads,
    matters: (hidden) => hidden.path !== undefined && !isWritten(hidden) && overlap([hidden], reads),
  };
}

/** Whether a caller's request is allowed on one destination, and whether a gap could overturn that. */
export function answerOn(
  view: AccessView,
  caller: Caller,
  request: AccessRequest,
): Pick<Scoped, "complete" | "unseen"> & {
  allowed: boolean;
  certain: boolean;
  evidence: readonly Justification[];
} {
  const { allowed, evidence } = authorize(view.rbac, caller, request);
  // A batch asks this very often, and mostly of sources without a gap.
  if (view.destination.isComplete && view.rbac.gaps.length === 0)
    return { allowed, certain: true, evidence, complete: true, unseen: [] };
  const more = knownOf(view, moreFor(view, caller, namespaceOf(request), request));
  if (!allowed) return { allowed, certain: more.complete, evidence, ...more };
  const less = evidence.map((each) => knownOf(view, lessFor(each)).unseen);
  const certain = caller.groups.includes(MASTERS) || less.some((unseen) => unseen.length === 0);
  const unseen = [...new Set([...more.unseen, ...(certain ? [] : less.flat())])];
  return { allowed, certain, evidence, complete: more.complete, unseen };
}

/** Allowed anywhere is allowed, and denied is denied everywhere. */
export function overall(answers: readonly { allowed: boolean; certain: boolean }[]): {
  allowed: boolean;
  certain: boolean;
} {
  const allowing = answers.filter(({ allowed }) => allowed);
  return allowing.length > 0
    ? { allowed: true, certain: allowing.some(({ certain }) => certain) }
    : { allowed: false, certain: answers.every(({ certain }) => certain) };
}
