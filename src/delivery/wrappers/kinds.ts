// Kinds whose controllers, or `oc process`, apply the objects that they hold. A further one is a row here.
import { identityOf } from "../../core/identity.ts";
import { fingerprint, listAt, mapAt, stringAt, type Path, type ValueMap } from "../../core/value.ts";
import { WORK_GROUP } from "../../core/well-known.ts";
import type { Retention } from "../../model/diff/rollout.ts";

export interface Wrapper {
  readonly group: string;
  readonly kind: string;
  /** Where it holds an object, or a list of them. */
  readonly holds: Path;
  /** The clusters that it names. `here` is its own, and words describe those that only a hub can choose. */
  to(object: ValueMap): "here" | { readonly names: readonly string[] } | { readonly chosenBy: string };
  /** Why an object that it drops stays on the cluster. */
  keeps?(object: ValueMap): Retention | undefined;
  /** A field by which it changes objects that it does not hold. */
  readonly patches?: Path;
}

const namesAt = (object: ValueMap, ...path: Path): string[] =>
  listAt(object, ...path).flatMap((reference) => stringAt(reference, "name") ?? []);

const orphaning =
  (...spec: Path): Wrapper["keeps"] =>
  (object) =>
    stringAt(object, ...spec, "deleteOption", "propagationPolicy")?.endsWith("Orphan")
      ? {
          cause: "orphans what it drops",
          fix: "first roll out deleteOption.propagationPolicy: Foreground, then make this change",
        }
      : undefined;

const SYNC_SET = {
  group: "hive.openshift.io",
  holds: ["spec", "resources"],
  patches: ["spec", "patches"],
  keeps: (object: ValueMap) =>
    stringAt(object, "spec", "resourceApplyMode") === "Sync"
      ? undefined
      : {
          cause: "only creates and updates objects",
          fix: "first roll out resourceApplyMode: Sync, then make this change",
        },
};

export const WRAPPERS: readonly Wrapper[] = [
  {
    group: WORK_GROUP,
    kind: "ManifestWork",
    holds: ["spec", "workload", "manifests"],
    to: (object) => ({ names: [identityOf(object).namespace || "default"] }),
    keeps: orphaning("spec"),
  },
  {
    group: WORK_GROUP,
    kind: "ManifestWorkReplicaSet",
    holds: ["spec", "manifestWorkTemplate", "workload", "manifests"],
    to: (object) => ({ chosenBy: `placement ${namesAt(object, "spec", "placementRefs").join(", ")}` }),
    keeps: orphaning("spec", "manifestWorkTemplate"),
  },
  {
    ...SYNC_SET,
    kind: "SyncSet",
    to: (object) => ({ names: namesAt(object, "spec", "clusterDeploymentRefs") }),
  },
  {
    ...SYNC_SET,
    kind: "SelectorSyncSet",
    to: (object) => ({
      chosenBy: `the selector ${fingerprint(mapAt(object, "spec", "clusterDeploymentSelector"))}`,
    }),
  },
  { group: "template.openshift.io", kind: "Template", holds: ["objects"], to: () => "here" },
  // OpenShift still takes its kinds without their group.
  { group: "", kind: "Template", holds: ["objects"], to: () => "here" },
  {
    group: "kubernetes.crossplane.io",
    kind: "Object",
    holds: ["spec", "forProvider", "manifest"],
    to: (object) => ({
      chosenBy: `the ProviderConfig ${stringAt(object, "spec", "providerConfigRef", "name") ?? "default"}`,
    }),
    keeps: (object) =>
      stringAt(object, "spec", "deletionPolicy") === "Orphan"
        ? { cause: "orphans its object", fix: "first roll out deletionPolicy: Delete, then make this change" }
        : undefined,
  },
];

export function wrapperOf(object: ValueMap): Wrapper | undefined {
  return WRAPPERS.find(({ group, kind }) => kind === object.kind && group === identityOf(object).group);
}
