import { KubeError } from "./errors.ts";

/** The objects of one resource. Without a namespace: a cluster-wide resource, or every namespace. */
export interface Collection {
  readonly apiVersion: string;
  /** Such as `rolebindings`. */
  readonly plural: string;
  readonly namespace?: string;
}

export interface ObjectAddress extends Collection {
  readonly name: string;
  /** Such as `status`, `token` or `approval`. */
  readonly subresource?: string;
}

export type UrlQuery = Readonly<Record<string, string | number | boolean | undefined>>;

export function pathOf(target: Collection | ObjectAddress, query: UrlQuery = {}): string {
  const { apiVersion, plural, namespace } = target;
  const slash = apiVersion.indexOf("/");
  const parts =
    slash < 0 ? ["api", apiVersion] : ["apis", apiVersion.slice(0, slash), apiVersion.slice(slash + 1)];
  if (namespace) parts.push("namespaces", namespace);
  parts.push(plural);
  if ("name" in target) parts.push(target.name, ...(target.subresource ? [target.subresource] : []));
  const settings = Object.entries(query).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [`${key}=${encodeURIComponent(value)}`],
  );
  return `/${parts.map(segment).join("/")}${settings.length > 0 ? "?" : ""}${settings.join("&")}`;
}

/** The server unescapes a path before it routes, so these would address something else however written. */
function segment(text: string): string {
  if (/^\.{0,2}$|[/%]|\p{Surrogate}/u.test(text))
    throw new KubeError(`"${text}" cannot be a name in Kubernetes: it is empty, . or .., or holds / or %`);
  return encodeURIComponent(text);
}
