import { join } from "node:path";
import { emptyNode, fleetward, printing } from "../commands.mjs";
import { writeAccess } from "../workloads/access.mjs";

function build(folder, file, count) {
  const cwd = join(folder, String(count));
  writeAccess(cwd, file, count);
  const check = printing({ "\nkind: Role\n": count, "\nkind: RoleBinding\n": count });
  return fleetward(["build", file], { cwd, check });
}

const benchmark = (name, file) => ({
  name,
  title: `roles, and as many bindings, in ${file}`,
  runs: 21,
  prepare: (folder) => ({
    "empty script": emptyNode(),
    "500 roles": build(folder, file, 500),
    "5000 roles": { ...build(folder, file, 5000), mostRuns: 3 },
  }),
  targets: [
    { of: "500 roles", atMost: 10, times: "empty script" },
    { of: "5000 roles", atMost: 10, times: "500 roles", less: "empty script" },
  ],
});

export const benchmarks = [benchmark("variables", "team.tfvars"), benchmark("kind", "access.yaml")];
