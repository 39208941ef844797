import { dirname, join, resolve } from "node:path";
import { fileProblem, type Files } from "../../core/files.ts";
import { errorAt, hasErrors, type Finding, type Problem } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { asManifests } from "../../core/manifests.ts";
import { isLabelKey, isLabelValue } from "../../core/names.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Labels } from "../../core/selector.ts";
import { didYouMean } from "../../core/suggest.ts";
import { isMap, mapAt, stringAt, type Value, type ValueMap } from "../../core/value.ts";
import { CLUSTER_GROUP } from "../../core/well-known.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { Cluster } from "../../model/fleet.ts";
import { combine } from "../../model/rendered.ts";

export interface ListedCluster extends Cluster {
  /** The ManagedCluster that it was read from, if it was. */
  readonly exported?: ValueMap;
}

type Listed = Omit<ListedCluster, "kubeContext">;

/** The config being read, and where its mistakes go. */
export interface ConfigReading extends Sourced {
  readonly path: string;
  readonly files: Files;
  readonly findings: Finding[];
}

/** Undefined when the config lists no clusters. */
export function readClusterList(reading: ConfigReading): ListedCluster[] | undefined {
  const { object, origin, findings } = reading;
  const clusters = typeof object.clusters === "string" ? exported(object.clusters, reading) : listed(reading);
  const names = clusters.map(({ name }) => name);
  for (const name of Object.keys(mapAt(object, "contexts"))) {
    if (!names.includes(name))
      findings.push(errorAt(origin(["contexts", name]), unknownCluster(name, names)));
  }
  if (clusters.length === 0) return undefined;
  return clusters.map((cluster) => ({
    ...cluster,
    kubeContext: stringAt(object, "contexts", cluster.name) ?? cluster.name,
  }));
}

/** The kind in which a hub lists its clusters, and which `clusters` may name a file of. */
export function isManagedCluster({ object }: Sourced): boolean {
  return object.kind === "ManagedCluster" && identityOf(object).group === CLUSTER_GROUP;
}

export function unknownCluster(name: string, names: readonly string[]): Problem {
  return {
    rule: "config/unknown-cluster",
    message: `there is no cluster named ${name}`,
    hint: didYouMean(name, names, "add it under `clusters`"),
  };
}

/** A label of the wrong type has its own message. Reading it as text keeps further ones from following. */
export function writtenLabels(written: Value | undefined): Labels {
  return Object.fromEntries(
    Object.entries(mapAt(written)).map(([key, value]) => [
      key,
      typeof value === "object" ? "" : String(value),
    ]),
  );
}

function listed({ object, origin, findings }: ConfigReading): Listed[] {
  return Object.entries(mapAt(object, "clusters")).map(([name, written]) => {
    const labels = writtenLabels(written);
    for (const [key, value] of Object.entries(labels)) {
      if (isLabelKey(key) && isLabelValue(value)) continue;
      findings.push(
        errorAt(origin(["clusters", name, key]), {
          rule: "config/wrong-value",
          message: `the label ${key} is not one that Kubernetes takes`,
          hint: "write `key: value`, each of at most 63 letters, digits, `-`, `_` and `.`",
        }),
      );
    }
    return { name, labels };
  });
}

function exported(written: string, { path, origin, files, findings }: ConfigReading): Listed[] {
  const clusters = new Map<string, Listed>();
  try {
    const read = combine(
      filesAt(resolve(dirname(path), written), files).map((file) => readObjects(files.read(file), "kubectl")),
    );
    const manifests = asManifests(read.objects);
    const mistakes = [...read.findings, ...manifests.findings];
    for (const source of manifests.objects.filter(isManagedCluster)) {
      const { name } = identityOf(source.object);
      const twice = {
        rule: "config/duplicate-cluster",
        message: `the cluster ${name} is listed twice`,
        hint: "keep one of the two",
      };
      if (clusters.has(name)) mistakes.push(errorAt(source.origin(["metadata", "name"]), twice));
      const labels = writtenLabels(isMap(source.object.metadata) ? source.object.metadata.labels : undefined);
      clusters.set(name, { name, labels, exported: source.object });
    }
    if (clusters.size === 0 && !hasErrors(mistakes)) {
      const hint = "write it with `kubectl get managedclusters -o yaml`";
      mistakes.push(
        errorAt(origin(["clusters"]), {
          rule: "config/no-clusters",
          message: `${written} holds no ManagedCluster`,
          hint,
        }),
      );
    }
    findings.push(...mistakes);
  } catch (error) {
    findings.push(errorAt(origin(["clusters"]), fileProblem(error)));
  }
  return [...clusters.values()];
}

function filesAt(path: string, files: Files): string[] {
  if (files.kind(path) !== "directory") return [path];
  return files
    .list(path)
    .filter((name) => /^(?!kustomization\.).*\.(ya?ml|json)$/.test(name))
    .map((name) => join(path, name));
}
