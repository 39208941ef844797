import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { expectApplied, useApplyCluster } from "../test/support/applying.ts";
import { CLUSTER_PROGRAMS } from "../test/support/cluster.ts";
import { folder } from "../test/support/folder.ts";
import { describeWith } from "../test/support/programs.ts";

const SAMPLE = inProject("../shared/corpus/released/0.1.0/apply");
const read = (name) => loadAll(readFileSync(join(SAMPLE, name), "utf8"));
const pathOf = ({ metadata }) => `${metadata.namespace ?? "default"}/${metadata.name}`;

describeWith(CLUSTER_PROGRAMS, "what release 0.1.0 applied", () => {
  const world = useApplyCluster();

  function restore({
    metadata: { uid: _uid, resourceVersion: _version, managedFields, ...metadata },
    ...rest
  }) {
    world.kubectl(["create"], { ...rest, metadata });
    const patch = JSON.stringify([{ op: "replace", path: "/metadata/managedFields", value: managedFields }]);
    world.kubectl(["patch", "--type=json", "--patch", patch], { ...rest, metadata });
  }

  test("loses exactly the objects of a dropped file to the next prune, and the rest is unchanged", async () => {
    const saved = read("cluster.yaml");
    saved.forEach(restore);
    const cwd = folder();
    cpSync(join(SAMPLE, "sources"), cwd, { recursive: true });
    const prune = (...flags) => world.apply(cwd, "--prune", "--inventory=baseline", ...flags);
    expect((await prune("--dry-run")).stdout).toContain("  6 unchanged\n");

    rmSync(join(cwd, "dropped.yaml"));
    await expectApplied(prune(), "3 unchanged, 3 pruned");
    const listed = (objects) => objects.map((each) => `${each.kind} ${pathOf(each)}`).toSorted();
    expect(listed(saved.filter((each) => !world.get(each.kind, pathOf(each))))).toEqual(
      listed(read("sources/dropped.yaml")),
    );
    await expectApplied(prune(), "3 unchanged");
  });
});
