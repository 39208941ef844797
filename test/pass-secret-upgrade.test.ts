import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "./support/operator.ts";
import { HOME, named, PASS_PROGRAMS, passSecret, startPassCluster } from "./support/pass-cluster.ts";
import { asReleased, restore } from "./support/pass-released.ts";
import { describeWith } from "./support/programs.ts";

const NAMES = ["shared", "retained", "web/tenant"];

describeWith(PASS_PROGRAMS, "what version 0.1.0 left in a cluster", () => {
  let it, secrets;
  beforeAll(async () => {
    it = await startPassCluster();
    const commit = it.publish({ one: "one", "teams/web/db": "web" });
    await it.grant("teams", { namespaces: ["web"], paths: ["teams/{namespace}/"] });
    const data = { version: "1", url: it.store.url, branch: "main", commit };
    await restore(it.kube, [
      { apiVersion: "v1", kind: "ConfigMap", metadata: named("fleetward-pass-secret"), data },
      ...asReleased(passSecret("shared", { a: "one" }), { a: "one" }, commit, { theirs: "x" }),
      ...asReleased(passSecret("retained", { a: "one" }, { deletionPolicy: "Retain" }), { a: "one" }, commit),
      ...asReleased(passSecret("web/tenant", { a: "teams/web/db" }), { a: "web" }, commit),
      ...asReleased(passSecret("web/deleted", { a: "teams/web/db" }), { a: "web" }, commit),
    ]);
    await it.remove("web/deleted");
    secrets = await Promise.all(NAMES.map(it.secret));
  });
  afterAll(() => it?.stop());

  test("its accepted commit still counts", async () => {
    const accepted = it.store.git("rev-parse", "HEAD");
    it.store.git("commit", "--quiet", "--amend", "--message=Rewrite");
    it.store.push();
    const { status, stderr } = it.task(["--dry-run"]);
    it.store.git("reset", "--quiet", "--hard", accepted);
    it.store.push();
    expect([status, stderr]).toEqual([2, expect.stringContaining("force-pushed")]);
  });

  test("is served with no write to a Secret, and an unfinished deletion is finished", async () => {
    await it.start();
    for (const name of NAMES) {
      await eventually(async () => expect((await it.get(name)).status.revision).not.toBe("0123456789abcdef"));
      await it.expectReason(name, "Synced");
      expect((await it.get(name)).metadata.annotations["fleetward.dev/served-by"]).toBe(HOME);
    }
    expect(await Promise.all(NAMES.map(it.secret))).toEqual(secrets);
    await it.expectData("web/deleted", undefined);
  });

  test("follows the store, and is deleted by today's rules", async () => {
    it.publish({ "teams/web/db": "rotated" });
    await it.expectData("web/tenant", { a: "rotated" });
    for (const name of NAMES) await it.remove(name).then(() => it.expectGone(name));
    expect(await Promise.all(NAMES.map((name) => it.dataOf(name)))).toEqual([
      { theirs: "x" },
      { a: "one" },
      undefined,
    ]);
  });
});
