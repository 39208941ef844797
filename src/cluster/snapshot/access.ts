// Lets `can-i`, `who-can` and `check` answer for what clusters hold, in place of what the sources send.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  givenClusters,
  type ClustersRequest,
  type GivenCluster,
} from "../../adapters/cluster-readers/clusters.ts";
import { queryKey, untilAnswered } from "../../adapters/cluster-readers/reader.ts";
import { identityOf } from "../../core/identity.ts";
import { startOf, type Sourced } from "../../core/origin.ts";
import { labelsOf } from "../../core/selector.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import { readConfig } from "../../engine/config/read.ts";
import { destinationOf } from "../../engine/deliver/destination.ts";
import { CONFIG_NAME } from "../../engine/discover/file-types.ts";
import { openRepository } from "../../engine/discover/repository.ts";
import { withStatus } from "../../engine/discover/root.ts";
import { coverageOf } from "../../engine/gaps.ts";
import type { Query } from "../../model/cluster-view.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import type { Features, LoadedFleet } from "../../model/features.ts";
import type { Root } from "../../model/fleet.ts";
import { gapAt } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";
import pMap from "p-map";
import bootstrap from "../../apis/rbac/bootstrap.generated.json" with { type: "json" };

const list = (apiVersion: string, kind: string): Query => ({ apiVersion, kind, namespace: "", name: "" });

/** What every snapshot holds, whatever the policies read. */
export const ACCESS_LISTS: readonly Query[] = [
  ...["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"].map((kind) =>
    list("rbac.authorization.k8s.io/v1", kind),
  ),
  list("v1", "Namespace"),
  list("v1", "ServiceAccount"),
];

const DEFAULTS = new Map(
  (bootstrap.items as readonly unknown[] as readonly ValueMap[]).map((object) => [nameKey(object), object]),
);

function nameKey(object: ValueMap): string {
  return queryKey({ ...identityOf(object), apiVersion: "" });
}

/** The analyses know Kubernetes' own roles and bindings, and report on them only where someone changed one. */
function isUntouchedDefault(object: ValueMap): boolean {
  const original = DEFAULTS.get(nameKey(object));
  const fields = ["roleRef", "subjects", object.aggregationRule ? "aggregationRule" : "rules"];
  return (
    original !== undefined &&
    // A label can aggregate a role into another.
    sameValue(labelsOf(object), labelsOf(original)) &&
    fields.every((field) => sameValue(object[field] ?? [], original[field] ?? []))
  );
}

/** No source is read, but the names of the clusters tell a folder of several dumps from one of a single cluster. */
function listedBeside({ cwd }: ClustersRequest): LoadedFleet["inventory"] {
  const path = join(cwd, CONFIG_NAME);
  return existsSync(path) ? readConfig(path, openRepository(cwd, [path], { cwd })).clusters : undefined;
}

/** A fleet in which each given cluster is a root, and its own destination. */
export async function loadClusterAccess(features: Features, request: ClustersRequest): Promise<LoadedFleet> {
  const given = givenClusters(request, request.contexts?.length ? undefined : listedBeside(request));
  const roots = await pMap(given, (cluster) => rootOf(cluster, request, features), { concurrency: 8 });
  const clusters = given.map(({ name }) => ({ name, labels: {}, kubeContext: name }));
  const deliverers = new Map<string, Deliverer>();
  const destinations = roots.map((root) =>
    destinationOf({ label: root.path, clusters: [root.path], roots: [root] }, { deliverers, features }),
  );
  return {
    features,
    roots,
    destinations,
    clusters,
    inventory: clusters,
    sent: [],
    skipped: [],
    deployers: [],
    deliverers,
    coverage: (dependsOn) => coverageOf(roots.flatMap(gapsOf), dependsOn),
    waivers: [],
    findings: [],
  };
}

async function rootOf(cluster: GivenCluster, { cwd }: ClustersRequest, features: Features): Promise<Root> {
  const reader = await cluster.open();
  const answers = await untilAnswered([reader], () => ACCESS_LISTS.map(reader.lookup)).finally(() =>
    reader.live?.close(),
  );
  const at = startOf(`<${cluster.name}>`);
  const objects = answers
    .flatMap((answer) => (answer.status === "found" ? answer.objects : []))
    .filter((object) => !isUntouchedDefault(object))
    .map((object): Sourced => {
      const { kind, namespace, name } = identityOf(object);
      // Findings at one position are merged, so each live object gets a position of its own.
      const own = startOf(`<${[cluster.name, kind, namespace, name].filter(Boolean).join("/")}>`);
      return { object, origin: reader.originOf?.(object) ?? (() => own) };
    });
  const causes = new Set(answers.flatMap((answer) => (answer.status === "unknown" ? answer.cause : [])));
  const gaps = [...causes].map((cause) =>
    gapAt(
      at,
      {
        rule: "snapshot/unreadable",
        message: `${cluster.name} cannot be read in full: ${cause}`,
        hint: "use credentials that reach it and may list RBAC objects, namespaces and service accounts",
      },
      { cause: "unreadable" },
    ),
  );
  return withStatus(
    {
      path: cluster.name,
      location: cwd,
      kind: "cluster",
      objects,
      findings: reader.findings,
      gaps,
      files: openRepository(cwd, [], { cwd }),
      cwd,
      settings: "",
      inputs: new Set(),
    },
    features,
  );
}
