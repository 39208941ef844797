import { CLUSTER_WIDE, type AccessRequest, type Caller, type Permission } from "../../model/access.ts";
import { hasEntry, hasName, hasPath, hasResource } from "./match.ts";
import type { Grant, Justification, Rbac } from "./model.ts";
import { group, MASTERS, user } from "./subjects.ts";

interface Decision {
  readonly allowed: boolean;
  /** Every binding and rule that allows it. `system:masters` needs none. */
  readonly evidence: readonly Justification[];
}

/** The answer of kube-apiserver's RBAC authorizer. */
export function authorize(rbac: Rbac, caller: Caller, request: AccessRequest): Decision {
  const evidence = evidenceFor(grantsFor(rbac, caller, namespaceOf(request)), request);
  return { allowed: evidence.length > 0 || caller.groups.includes(MASTERS), evidence };
}

export function namespaceOf(request: AccessRequest): string {
  return "path" in request ? CLUSTER_WIDE : request.namespace;
}

/** The grants that apply to a caller in a namespace; without one, those of every scope. */
export function grantsFor(rbac: Rbac, caller: Caller, namespace?: string): Grant[] {
  return [user(caller.user), ...[...new Set(caller.groups)].map(group)].flatMap(({ id }) => {
    const byScope = rbac.bySubject.get(id);
    if (!byScope) return [];
    const scopes = namespace === undefined ? byScope.keys() : new Set([CLUSTER_WIDE, namespace]);
    return [...scopes].flatMap((scope) => byScope.get(scope) ?? []);
  });
}

export function evidenceFor(grants: readonly Grant[], request: AccessRequest): Justification[] {
  return grants.flatMap((grant) =>
    (grant.role?.rules ?? []).filter((rule) => allows(rule, request)).map((rule) => ({ grant, rule })),
  );
}

export function allows(rule: Permission, request: AccessRequest): boolean {
  if (!hasEntry(rule.verbs, request.verb)) return false;
  if ("path" in request) return hasPath(rule.nonResourceURLs, request.path);
  return (
    hasEntry(rule.apiGroups, request.group) &&
    hasResource(rule.resources, request.resource, request.subresource) &&
    hasName(rule.resourceNames, request.name)
  );
}
