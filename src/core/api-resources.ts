import builtin from "./api-resources.generated.json" with { type: "json" };
import { identityOf } from "./identity.ts";
import type { Sourced } from "./origin.ts";
import { listAt, mapAt, stringAt, stringsAt, type ValueMap } from "./value.ts";

/** A kind as discovery lists it. The core group is `""`. */
export interface ApiResource {
  readonly group: string;
  readonly plural: string;
  readonly singular: string;
  readonly kind: string;
  readonly shortNames: readonly string[];
  readonly subresources: readonly string[];
  readonly isNamespaced: boolean;
}

/** What Kubernetes serves by default, in the order of its discovery. */
export const BUILTIN_RESOURCES: readonly ApiResource[] = builtin.items;

/** The built-in resources, then those that the CRDs among the objects define. */
export function apiResources(sources: readonly Sourced[]): ApiResource[] {
  return [...BUILTIN_RESOURCES, ...sources.flatMap(({ object }) => definedBy(object))];
}

function definedBy(object: ValueMap): ApiResource[] {
  if (object.kind !== "CustomResourceDefinition") return [];
  const names = mapAt(object, "spec", "names");
  const [group, plural, kind] = [
    stringAt(object, "spec", "group"),
    stringAt(names, "plural"),
    stringAt(names, "kind"),
  ];
  if (identityOf(object).group !== "apiextensions.k8s.io" || !group || !plural || !kind) return [];
  const subresources = listAt(object, "spec", "versions").flatMap((version) =>
    Object.keys(mapAt(version, "subresources")),
  );
  return [
    {
      group,
      plural,
      singular: stringAt(names, "singular") ?? kind.toLowerCase(),
      kind,
      shortNames: stringsAt(names, "shortNames"),
      subresources: [...new Set(subresources)],
      isNamespaced: stringAt(object, "spec", "scope") !== "Cluster",
    },
  ];
}

export function resourceOfKind(
  resources: readonly ApiResource[],
  group: string,
  kind: string,
): ApiResource | undefined {
  return resources.find((resource) => resource.kind === kind && resource.group === group);
}

/** Reads kubectl's spellings: `po`, `Pod`, `pods`, `deploy.apps` and `deployments.v1.apps`. */
export function resourceSpelt(resources: readonly ApiResource[], spelling: string): ApiResource | undefined {
  const [name = "", ...rest] = spelling.toLowerCase().split(".");
  const group = (/^v\d+((alpha|beta)\d+)?$/.test(rest[0] ?? "") ? rest.slice(1) : rest).join(".");
  const named = [
    ...resources.filter(({ plural, singular }) => plural === name || singular === name),
    ...resources.filter(({ shortNames }) => shortNames.includes(name)),
  ];
  if (rest.length === 0) return named[0];
  // kubectl takes the start of a group too, as in `roles.rbac`.
  return (
    named.find((resource) => resource.group === group) ??
    named.find((resource) => group !== "" && resource.group.startsWith(group))
  );
}
