import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fleetward, printing } from "../commands.mjs";
import { controlPlane } from "../control-plane.mjs";
import { writeFiles } from "../workloads/files.mjs";
import { writeTenants } from "../workloads/tenants.mjs";

const NAMESPACES = 80;

// Each run renames the namespaces after its process, and so creates every object anew. The commands take
// turns on one server, which is therefore as full for one as for the other.
const RENAMING = 'sed "s/RUN/run$$/g" tenants.txt >run.yaml && exec "$@"';
const renaming = (command) => ({ ...command, argv: ["sh", "-c", RENAMING, "sh", ...command.argv] });

/** Writes the workload as one file, and returns how many objects it holds. */
function writeWorkload(folder) {
  writeTenants(folder, NAMESPACES, "RUN");
  const files = ["shared.yaml", ...readdirSync(join(folder, "tenants")).map((name) => `tenants/${name}`)];
  const text = files.map((file) => readFileSync(join(folder, file), "utf8")).join("---\n");
  writeFiles(folder, { "tenants.txt": text.replaceAll("releaser", "RUN-releaser") });
  return text.match(/^kind: /gm).length;
}

export const benchmarks = [
  {
    name: "fresh",
    title: `the RBAC of ${NAMESPACES} new namespaces, on a real API server`,
    runs: 3,
    async prepare(cwd) {
      const count = writeWorkload(cwd);
      const env = await controlPlane(cwd);
      const argv = ["kubectl", "apply", "--server-side", "--filename=run.yaml"];
      const check = printing({ [`local: ${count} created\n`]: 1 });
      return {
        kubectl: renaming({ argv, cwd, env, check: printing({ " serverside-applied\n": count }) }),
        apply: renaming(fleetward(["apply", "--yes", "run.yaml"], { cwd, env, check })),
      };
    },
    targets: [{ of: "apply", atMost: 1, times: "kubectl" }],
  },
];
