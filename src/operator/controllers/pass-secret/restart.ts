import { createHash } from "node:crypto";
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { hasStatus } from "../../../adapters/kube/errors.ts";
import { usesSecret } from "../../../apis/pass-secret/workloads.ts";
import { identityOf, type NamespacedName } from "../../../core/identity.ts";
import { stringAt } from "../../../core/value.ts";

/**
 * Does what `kubectl rollout restart` does, to each workload that uses a Secret, and gives their names.
 * `changedAt` goes into the pod template, so a second call for the same change restarts nothing.
 */
export async function restartWorkloads(
  kube: KubeClient,
  { namespace, name }: NamespacedName,
  changedAt: string,
): Promise<string[]> {
  // A Secret's name can be too long for an annotation's.
  const annotation = `fleetward.dev/secret-${createHash("sha256").update(name).digest("hex").slice(0, 12)}`;
  const patch = { spec: { template: { metadata: { annotations: { [annotation]: changedAt } } } } };
  const restarted: string[] = [];
  for (const plural of ["deployments", "statefulsets", "daemonsets"]) {
    const collection = { apiVersion: "apps/v1", plural, namespace };
    for (const workload of (await kube.list(collection)).items) {
      const mark = stringAt(workload, "spec", "template", "metadata", "annotations", annotation);
      if (mark === changedAt || !usesSecret(workload, name)) continue;
      const identity = identityOf(workload);
      await kube.patch({ ...collection, name: identity.name }, patch, { isRepeatable: true }).then(
        () => restarted.push(`${identity.kind} ${identity.name}`),
        (error: unknown) => {
          if (!hasStatus(error, 404)) throw error;
        },
      );
    }
  }
  return restarted;
}
