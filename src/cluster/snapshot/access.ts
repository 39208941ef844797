// Lets `can-i`, `who-can` and `check` answer for what clusters hold, in place of what the sources send.
import pMap from "p-map";
import { warningAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { startOf, type Sourced } from "../../core/origin.ts";
import { labelsOf } from "../../core/selector.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import type { Query } from "../../apis/ocm/templates/ports.ts";
import bootstrap from "../../apis/rbac/bootstrap.generated.json" with { type: "json" };
import { openRepository } from "../../engine/discover/repository.ts";
import { withStatus } from "../../engine/discover/root.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import { gapsOf } from "../../engine/deliver/destination.ts";
import { givenClusters, type ClustersRequest, type GivenCluster } from "./clusters.ts";
import { keyOf, untilAnswered } from "./reader.ts";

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
  return keyOf({ ...identityOf(object), apiVersion: "" });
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

/** A fleet in which each given cluster is a root, and its own destination. */
export async function loadClusterAccess(request: ClustersRequest): Promise<Fleet> {
  const given = givenClusters(request, undefined);
  const roots = await pMap(given, (cluster) => rootOf(cluster, request), { concurrency: 8 });
  const clusters = given.map(({ name }) => ({ name, labels: {}, kubeContext: name }));
  const destinations = roots.map((root) => ({
    label: root.path,
    clusters: [root.path],
    objects: root.objects.map((source) => ({ ...source, intent: "applied" as const, root: root.path })),
    isComplete: root.status === "complete",
    deliveries: [],
    possible: [],
    gaps: gapsOf(root),
  }));
  return {
    roots,
    destinations,
    clusters,
    inventory: clusters,
    sent: [],
    skipped: [],
    policies: [],
    waivers: [],
    accessModels: [],
    findings: [],
  };
}

async function rootOf(cluster: GivenCluster, { cwd, env }: ClustersRequest): Promise<Root> {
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
  const unknowns = [...causes].map((cause): Finding =>
    warningAt(at, {
      rule: "snapshot/unreadable",
      message: `${cluster.name} cannot be read in full: ${cause}`,
      hint: "use credentials that reach it and may list RBAC objects, namespaces and service accounts",
    }),
  );
  const context = { files: openRepository(cwd, [], { cwd }), cwd, env, options: {} };
  return withStatus({
    path: cluster.name,
    location: cwd,
    kind: "cluster",
    objects,
    findings: reader.findings,
    unknowns,
    context,
    inputs: new Set(),
  });
}
