// A kustomization that only lists local resources and generators is read without Kustomize.
import { identityOf, type Identity } from "../../core/identity.ts";
import { byBytes } from "../../core/order.ts";
import type { Sourced } from "../../core/origin.ts";
import { isMap, valueAt } from "../../core/value.ts";
import type { Included, Layer } from "./layer.ts";

const LISTING_FIELDS = ["apiVersion", "kind", "metadata", "resources", "bases", "generators"];

/** The objects in declared order, or undefined if Kustomize would do more than list them. */
export function listedObjects(layer: Layer): Sourced[] | undefined {
  const { object } = layer.kustomization;
  const onlyLists =
    Object.keys(object).every((field) => LISTING_FIELDS.includes(field)) &&
    (object.kind ?? "Kustomization") === "Kustomization" &&
    (object.apiVersion ?? "kustomize.config.k8s.io/v1beta1") === "kustomize.config.k8s.io/v1beta1" &&
    layer.plugins.generators.length === 0;
  if (!onlyLists || !layer.generated.every(passesUnchanged)) return undefined;
  const parts = layer.resources.map(objectsOf);
  return parts.every((part) => part !== undefined) ? [...parts.flat(), ...layer.generated] : undefined;
}

function objectsOf(included: Included): readonly Sourced[] | undefined {
  if (included.type === "layer") return listedObjects(included);
  return included.type === "file" && included.objects.every(passesUnchanged) ? included.objects : undefined;
}

/** Kustomize rewrites annotations that are empty or not strings, and acts on its own. */
function passesUnchanged({ object }: Sourced): boolean {
  const annotations = valueAt(object, "metadata", "annotations");
  if (annotations === undefined) return true;
  const entries = isMap(annotations) ? Object.entries(annotations) : [];
  return (
    entries.length > 0 &&
    entries.every(([key, value]) => typeof value === "string" && !/config\.(kubernetes|k8s)\.io\//.test(key))
  );
}

const FIRST_KINDS = `Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount
  PodSecurityPolicy Role ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange
  PriorityClass PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget`.split(
  /\s+/,
);
const LAST_KINDS = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/** The order that `kustomize build` prints in, so that output does not shift when an overlay is added. */
export function inKustomizeOrder(objects: readonly Sourced[]): Sourced[] {
  return objects
    .map((source) => ({ source, ...sortKey(identityOf(source.object)) }))
    .toSorted((a, b) => a.rank - b.rank || byBytes(a.type, b.type) || byBytes(a.name, b.name))
    .map(({ source }) => source);
}

function sortKey({ group, version, kind, namespace, name }: Identity): {
  rank: number;
  type: string;
  name: string;
} {
  const first = FIRST_KINDS.indexOf(kind);
  // Absent parts sort last, except that the core Namespace precedes any other of that kind.
  const groupKey = group || (kind === "Namespace" ? "" : "~G");
  return {
    rank: first >= 0 ? first - FIRST_KINDS.length : LAST_KINDS.indexOf(kind) + 1,
    type: `${groupKey}_${version || "~V"}_${kind}`,
    name: `${namespace || "~X"}|${name}`,
  };
}
