import type { Request } from "./authorize.ts";
import { CLUSTER_WIDE, type Binding, type Permission, type RoleName } from "./model.ts";

/** The scope of someone who may create a RoleBinding anywhere. No namespace can have this name. */
export const EACH_NAMESPACE = "*";

/** `a, b and 3 more`. */
export function someOf(items: Iterable<string>, shown = 2): string {
  const all = [...new Set(items)];
  if (all.length > shown + 1) return `${all.slice(0, shown).join(", ")} and ${all.length - shown} more`;
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} and ${all.at(-1)}` : all.join("");
}

export function describeScopes(scopes: readonly string[]): string {
  if (scopes.includes(CLUSTER_WIDE)) return "cluster-wide";
  if (scopes.includes(EACH_NAMESPACE)) return "in every namespace";
  return `in namespace${new Set(scopes).size > 1 ? "s" : ""} ${someOf(scopes)}`;
}

export function describeRole({ kind, namespace, name }: RoleName): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function describeBinding({ kind, scope, name }: Binding): string {
  return describeRole({ kind, namespace: scope, name });
}

/** `get,list pods,deployments.apps`, in kubectl's spelling. */
export function describePermission(permission: Permission): string {
  const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = permission;
  const targets = apiGroups.flatMap((group) =>
    resources.map((resource) => resource.replace(/\/|$/, (end) => (group ? `.${group}${end}` : end))),
  );
  const named = resourceNames.length > 0 ? ` named ${resourceNames.join(",")}` : "";
  return `${verbs.join(",")} ${[...targets, ...nonResourceURLs].join(",")}${named}`;
}

/** `get pods/log named web in namespace shop`. */
export function describeRequest(request: Request): string {
  if ("path" in request) return `${request.verb} ${request.path}`;
  const { verb, group, resource, subresource, name, namespace } = request;
  const target = `${resource}${group ? `.${group}` : ""}${subresource ? `/${subresource}` : ""}`;
  return `${verb} ${target}${name ? ` named ${name}` : ""} ${describeScopes([namespace])}`;
}
