import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fleetward, printing } from "../commands.mjs";
import { writeTenants } from "../workloads/tenants.mjs";

const EDITED = "tenants/tenant-500.yaml";

/** A repository of 1,000 namespaces, in whose working tree one binding names another role. */
function editedRepository(cwd) {
  writeTenants(cwd, 1000);
  const identity = [
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [
    ["init", "--quiet"],
    ["add", "."],
    [...identity, "commit", "--quiet", "--message=base"],
  ])
    execFileSync("git", args, { cwd });
  const file = join(cwd, EDITED);
  writeFileSync(file, readFileSync(file, "utf8").replace("name: edit", "name: admin"));
}

export const benchmarks = [
  {
    name: "one-line",
    title: "a one-line change in 1,000 namespaces",
    runs: 5,
    prepare(cwd) {
      editedRepository(cwd);
      return {
        check: fleetward(["check", "-o", "json"], { cwd, status: 1 }),
        diff: fleetward(["diff", "HEAD"], {
          cwd,
          check: printing({ "Group team-166 gains": 1, [`caused by ${EDITED}`]: 1 }),
        }),
      };
    },
    targets: [{ of: "diff", atMost: 2, times: "check" }],
  },
];
