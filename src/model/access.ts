// Requests and permissions of a Kubernetes API server, as questions ask and reports word them.
import { inWords } from "../core/words.ts";

/** The scope of a ClusterRoleBinding, and the namespace of a request that has none. */
export const CLUSTER_WIDE = "";

/** The scope of someone who may create a RoleBinding anywhere. No namespace can have this name. */
export const EACH_NAMESPACE = "*";

/** As in a SubjectAccessReview, the groups are complete: none is added. */
export interface Caller {
  readonly user: string;
  readonly groups: readonly string[];
}

/** An empty string means that the request has none. */
interface ResourceRequest {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource: string;
  readonly name: string;
  readonly namespace: string;
}

export type AccessRequest = ResourceRequest | { readonly verb: string; readonly path: string };

/** A request in kubectl's words. */
export interface Spelling {
  readonly verb: string;
  /** `po`, `deploy.apps/web`, `pods/log` or a path such as `/metrics`. */
  readonly resource: string;
  readonly name?: string;
  readonly subresource?: string;
  /** `CLUSTER_WIDE` for all namespaces at once. Without it, `default`. */
  readonly namespace?: string;
}

/** Every combination of its entries. No `resourceNames` means any name. */
export interface Permission {
  readonly verbs: readonly string[];
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames: readonly string[];
  readonly nonResourceURLs: readonly string[];
}

export function describeScopes(scopes: readonly string[]): string {
  if (scopes.includes(CLUSTER_WIDE)) return "cluster-wide";
  if (scopes.includes(EACH_NAMESPACE)) return "in every namespace";
  return `in namespace${new Set(scopes).size > 1 ? "s" : ""} ${inWords(scopes)}`;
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
export function describeRequest(request: AccessRequest): string {
  if ("path" in request) return `${request.verb} ${request.path}`;
  const { verb, group, resource, subresource, name, namespace } = request;
  const target = `${resource}${group ? `.${group}` : ""}${subresource ? `/${subresource}` : ""}`;
  return `${verb} ${target}${name ? ` named ${name}` : ""} ${describeScopes([namespace])}`;
}
