import { join } from "node:path";
import { emptyNode, fleetward, printing } from "../commands.mjs";
import { writeTerraform } from "../workloads/terraform.mjs";

function build(folder, count) {
  const cwd = join(folder, String(count));
  writeTerraform(cwd, count);
  const check = printing({ "\nkind: Role\n": count, "\nkind: RoleBinding\n": count });
  return fleetward(["build"], { cwd, check });
}

export const benchmarks = [
  {
    name: "module",
    title: "roles, and as many bindings, in a Terraform module",
    runs: 3,
    prepare: (folder) => ({
      "empty script": emptyNode(),
      "500 roles": build(folder, 500),
      "5000 roles": { ...build(folder, 5000), mostRuns: 1 },
    }),
    targets: [{ of: "5000 roles", atMost: 10, times: "500 roles", less: "empty script" }],
  },
];
