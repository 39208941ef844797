import { readFileSync } from "node:fs";
import { loadAll } from "js-yaml";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { eventually } from "../test/support/operator.ts";
import { PASS_PROGRAMS, startPassCluster } from "../test/support/pass-cluster.ts";
import { restore } from "../test/support/pass-released.ts";
import { describeWith } from "../test/support/programs.ts";

const SAMPLE = inProject("../shared/corpus/released/0.1.0/operator/pass-secret.yaml");
const PASS_SECRETS = ["database", "retained", "team-a/api"];
const SECRETS = ["web/database", "web/retained", "team-a/api"];

describeWith(PASS_PROGRAMS, "the PassSecret objects of the released sample", () => {
  let it;
  beforeAll(async () => {
    it = await startPassCluster();
  });
  afterAll(() => it?.stop());

  test("are served as they are, follow the store, and keep others' keys when deleted", async () => {
    await it.kube.create({ apiVersion: "v1", plural: "namespaces" }, { metadata: { name: "team-a" } });
    await restore(it.kube, loadAll(readFileSync(SAMPLE, "utf8")));
    // The sample's store is not kept, so this one holds the same values.
    const commit = it.publish({
      "web/database": "example-one\nuser: web\n",
      "web/old": "example-two\n",
      "teams/team-a/api": "example-three\n",
    });
    const before = await Promise.all(SECRETS.map(it.secret));
    await it.start();
    for (const name of PASS_SECRETS) {
      await eventually(async () => expect((await it.get(name)).status.commit).toBe(commit));
      await it.expectReason(name, "Synced");
    }
    expect(await Promise.all(SECRETS.map(it.secret))).toEqual(before);
    expect((await it.get("database")).status.foreignKeys).toEqual(["note"]);

    it.publish({ "teams/team-a/api": "rotated" });
    await it.expectData("team-a/api", { password: "rotated" });
    for (const name of PASS_SECRETS) await it.remove(name).then(() => it.expectGone(name));
    const left = await Promise.all(SECRETS.map((name) => it.dataOf(name)));
    expect(left).toEqual([{ note: "added by hand" }, { password: "example-two" }, undefined]);
  });
});
