import type { ApiResource } from "../../core/api-resources.ts";
import { listAt, stringAt, stringsAt, type Value, type ValueMap } from "../../core/value.ts";
import type { KubeClient } from "./client.ts";
import { ApiError, ConnectionError } from "./errors.ts";
import type { CallOptions } from "./transport.ts";

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat("application/json")
  .join();

/** A resource at one version. With a namespace or a name added, it addresses the client's calls. */
export interface ServedResource extends ApiResource {
  readonly apiVersion: string;
  readonly verbs: readonly string[];
}

export interface Discovery {
  /** Every version of each; a group's preferred version comes first, so `resourceOfKind` finds that. */
  readonly resources: readonly ServedResource[];
  /** The apiVersions whose server is down: what they serve is unknown, not absent. */
  readonly unavailable: readonly string[];
}

/** What a cluster serves now: two requests, or one for each version on a server older than 1.27. */
export async function discoverApis(client: KubeClient, options: CallOptions = {}): Promise<Discovery> {
  const read = (path: string, accept?: string): Promise<ValueMap> =>
    client.request({ ...options, method: "GET", path, accept });
  const readVersion = (apiVersion: string): Promise<Discovery> =>
    read(`/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}`).then(
      (list) => ({ resources: fromResourceList(apiVersion, listAt(list, "resources")), unavailable: [] }),
      (error: unknown) => {
        if (error instanceof ApiError) return { resources: [], unavailable: [apiVersion] };
        throw error;
      },
    );
  const indexes = await Promise.all([read("/api", AGGREGATED), read("/apis", AGGREGATED)]);
  const parts = await Promise.all(
    indexes.map(async (index) =>
      index.kind === "APIGroupDiscoveryList"
        ? listAt(index, "items").flatMap(fromAggregated)
        : Promise.all(versionsOf(index).map(readVersion)),
    ),
  );
  const resources = parts.flat().flatMap((part) => part.resources);
  if (resources.length === 0)
    throw new ConnectionError(`${client.connection.server} lists no Kubernetes resources`, "EPROTO");
  return { resources, unavailable: parts.flat().flatMap((part) => part.unavailable) };
}

function fromAggregated(item: Value): Discovery[] {
  const group = stringAt(item, "metadata", "name") ?? "";
  return listAt(item, "versions").map((version) => {
    const apiVersion = `${group}${group && "/"}${stringAt(version, "version")}`;
    const resources = listAt(version, "resources").map((resource) => ({
      apiVersion,
      group,
      plural: stringAt(resource, "resource") ?? "",
      singular: stringAt(resource, "singularResource") ?? "",
      kind: stringAt(resource, "responseKind", "kind") ?? "",
      shortNames: stringsAt(resource, "shortNames"),
      subresources: listAt(resource, "subresources").flatMap((sub) => stringAt(sub, "subresource") ?? []),
      isNamespaced: stringAt(resource, "scope") === "Namespaced",
      verbs: stringsAt(resource, "verbs"),
    }));
    return { resources, unavailable: stringAt(version, "freshness") === "Stale" ? [apiVersion] : [] };
  });
}

function versionsOf(index: ValueMap): string[] {
  const grouped = listAt(index, "groups").flatMap((group) => listAt(group, "versions"));
  return [
    ...stringsAt(index, "versions"),
    ...grouped.flatMap((item) => stringAt(item, "groupVersion") ?? []),
  ];
}

function fromResourceList(apiVersion: string, items: readonly Value[]): ServedResource[] {
  const names = items.map((item) => (stringAt(item, "name") ?? "").split("/"));
  return items.flatMap((item, index) => {
    const [plural = "", subresource] = names[index] ?? [];
    if (subresource !== undefined) return [];
    const kind = stringAt(item, "kind") ?? "";
    return {
      apiVersion,
      group: apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/"))),
      plural,
      singular: stringAt(item, "singularName") || kind.toLowerCase(),
      kind,
      shortNames: stringsAt(item, "shortNames"),
      subresources: names.flatMap(([parent, sub]) => (parent === plural && sub ? [sub] : [])),
      isNamespaced: (item as ValueMap).namespaced === true,
      verbs: stringsAt(item, "verbs"),
    };
  });
}
