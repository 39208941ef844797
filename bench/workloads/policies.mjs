// PolicyGenerator configs and their manifests.
import { dump } from "js-yaml";
import { writeFiles } from "./files.mjs";
import { deployment, teamManifests } from "./team-manifests.mjs";

export const CONFIG = "policy-generator.yaml";

/** Every patch adds this text once, so the output shows how many were applied. */
export const PATCH_MARK = "from-patch";

const numbers = (count) => Array.from({ length: count }, (_, n) => n);

// The three ways to merge: a list by key, a map, and a custom resource's list, which is replaced.
const workerPatch = {
  spec: {
    replicas: 1,
    template: { spec: { containers: [{ name: "worker", env: [{ name: "PROFILE", value: PATCH_MARK }] }] } },
  },
};
const PATCHES = {
  "worker.yaml": workerPatch,
  "config.yaml": { data: { profile: PATCH_MARK } },
  "monitor.yaml": { spec: { podMetricsEndpoints: [{ port: PATCH_MARK, interval: "5s" }] } },
};

function writeConfig(folder, policies) {
  const config = {
    apiVersion: "policy.open-cluster-management.io/v1",
    kind: "PolicyGenerator",
    metadata: { name: "teams" },
    placementBindingDefaults: { name: "teams" },
    policyDefaults: {
      namespace: "baseline",
      severity: "high",
      evaluationInterval: { compliant: "1h", noncompliant: "2m" },
      placement: { name: "teams" },
    },
    policies,
  };
  writeFiles(folder, { [CONFIG]: dump(config, { noRefs: true }) });
}

/** One policy of five files for each team, on 20 distinct placements. With `patched`, three have a patch. */
export function writePolicies(folder, count, { patched = false } = {}) {
  const policies = numbers(count).map((n) => {
    const team = `team-${n}`;
    const files = teamManifests(team, n);
    writeFiles(`${folder}/teams/${team}`, files);
    return {
      name: team,
      remediationAction: n % 3 === 0 ? "enforce" : "inform",
      placement: { labelSelector: { matchLabels: { ring: `ring-${n % 4}`, site: `site-${n % 5}` } } },
      manifests: Object.keys(files).map((file) => ({
        path: `teams/${team}/${file}`,
        ...(patched && PATCHES[file] && { patches: [PATCHES[file]] }),
      })),
    };
  });
  writeConfig(folder, policies);
}

/** One policy with one path, which holds `count` objects and has a patch for each. */
export function writePatchedPath(folder, count) {
  const objects = numbers(count).map((n) => deployment(`worker-${n}`, "workers", n));
  writeFiles(folder, { "workers.yaml": objects.join("---\n") });
  const patches = numbers(count).map((n) => ({
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: `worker-${n}`, namespace: "workers" },
    ...workerPatch,
  }));
  const placement = { labelSelector: { matchLabels: { ring: "ring-0" } } };
  writeConfig(folder, [{ name: "workers", placement, manifests: [{ path: "workers.yaml", patches }] }]);
}
