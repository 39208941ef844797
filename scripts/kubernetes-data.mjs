// Records what an empty cluster serves and grants, by asking a real control plane on 127.0.0.1.
// It needs Node 22.18 or newer, and the programs of test/support/cluster.ts on PATH.
//
//   node scripts/kubernetes-data.mjs
import { writeFileSync } from "node:fs";
import { startCluster } from "../test/support/cluster.ts";
import { inProject } from "./project.mjs";

const byText = (text) => (a, b) => (text(a) < text(b) ? -1 : 1);

function resources(get) {
  const versions = ["/api/v1", ...get("/apis").groups.flatMap(groupPaths)];
  const found = new Map();
  for (const { groupVersion, resources: served } of versions.map(get)) {
    const group = groupVersion.includes("/") ? groupVersion.split("/")[0] : "";
    for (const { name, singularName, kind, namespaced, shortNames = [] } of served) {
      if (name.includes("/") || found.has(`${group}/${name}`)) continue;
      const subresources = served.flatMap((other) =>
        other.name.startsWith(`${name}/`) ? [other.name.slice(name.length + 1)] : [],
      );
      const entry = { group, plural: name, singular: singularName, kind, shortNames, subresources };
      found.set(`${group}/${name}`, { ...entry, isNamespaced: namespaced });
    }
  }
  // Discovery's own order is kept: kubectl gives an ambiguous name to the first group that serves it.
  return [...found.values()];
}

const groupPaths = ({ versions }) => versions.map(({ groupVersion }) => `/apis/${groupVersion}`);

function bootstrap(get) {
  return ["clusterroles", "clusterrolebindings", "roles", "rolebindings"].flatMap((plural) => {
    const { apiVersion, kind, items } = get(`/apis/rbac.authorization.k8s.io/v1/${plural}`);
    return items
      .map(({ metadata: { name, namespace, labels }, rules, ...rest }) => ({
        apiVersion,
        kind: kind.replace(/List$/, ""),
        metadata: { name, namespace, labels },
        rules: rules ?? undefined,
        ...rest,
      }))
      .toSorted(byText(({ metadata }) => `${metadata.namespace}/${metadata.name}`));
  });
}

/** One item a line, so that a new Kubernetes release gives a readable diff. */
function write(file, version, items) {
  const source = `Recorded from Kubernetes ${version} (Apache-2.0) by scripts/kubernetes-data.mjs. Do not edit.`;
  const lines = items.map((item) => `    ${JSON.stringify(item)}`).join(",\n");
  writeFileSync(inProject(file), `{\n  "source": "${source}",\n  "items": [\n${lines}\n  ]\n}\n`);
}

// Without controllers nothing is aggregated yet, so `view`, `edit` and `admin` are recorded as shipped.
const cluster = await startCluster();
try {
  const get = (path) => JSON.parse(cluster.kubectl(["get", "--raw", path]).stdout);
  const version = get("/version").gitVersion.match(/^v\d+\.\d+\.\d+/)[0];
  write("src/core/api-resources.generated.json", version, resources(get));
  write("src/apis/rbac/bootstrap.generated.json", version, bootstrap(get));
} finally {
  await cluster.stop();
}
