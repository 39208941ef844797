import { afterAll, beforeAll, expect, test } from "vitest";
import { installChart } from "./support/chart.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { eventually } from "./support/operator.ts";
import {
  GRANTS,
  HOME,
  named,
  PASS_PROGRAMS,
  PASS_SECRETS,
  passSecret,
  startPassCluster,
} from "./support/pass-cluster.ts";
import { describeWith } from "./support/programs.ts";
import { asReleased, restore } from "./support/pass-released.ts";

const SERVED_BY = "fleetward.dev/served-by";

describeWith(PASS_PROGRAMS, "two releases, each with a store of its own", () => {
  let it, store, release, first, second;
  const startSecond = (kubeconfig = release.kubeconfig) =>
    it.start({ PASS_GIT_URL: store.url, OPERATOR_NAMESPACE: "second" }, { kubeconfig });
  beforeAll(async () => {
    it = await startPassCluster();
    store = it.workstation.store("second", it.key.id);
    for (const path of ["db", "teams/web/db", "teams/shop/db", "other/db"]) {
      it.store.insert(path, "first");
      store.insert(path, "second");
    }
    store.insert("only/db", "second");
    for (const each of [it.store, store]) each.push();
    first = await it.start();
    release = installChart(it.cluster, { ...it.values, crds: { install: false } }, "second");
  });
  afterAll(() => it?.stop());

  const releaseOf = async (name) => (await it.get(name)).metadata.annotations?.[SERVED_BY];
  async function expectServed(name, by) {
    await it.expectReason(name, "Synced");
    expect([await releaseOf(name), await it.dataOf(name)]).toEqual([by, { a: by === HOME ? "first" : by }]);
  }
  const expectLeft = (operator, name) =>
    eventually(() => {
      const { namespace, name: own } = named(name);
      expect(operator.logs()).toContainEqual(
        expect.objectContaining({ key: `${namespace}/${own}`, message: expect.stringContaining("left to") }),
      );
    });

  test("a second release leaves what the first serves, and the grant that it has used", async () => {
    await it.grant("teams", { namespaces: ["*"], paths: ["teams/", "db"] });
    await it.sync(passSecret("own", { a: "db" }));
    await it.sync(passSecret("web/tenant", { a: "teams/web/db" }));
    const state = () => Promise.all(["own", "web/tenant"].flatMap((name) => [it.get(name), it.secret(name)]));
    const before = await state();
    await first.stop();
    await it.put(passSecret("shop/tenant", { a: "teams/shop/db" }));
    await it.put(passSecret("fresh", { a: "db" }));
    second = await startSecond();
    for (const name of ["own", "web/tenant", "shop/tenant", "fresh"]) await expectLeft(second, name);
    expect(await state()).toEqual(before);
    expect([(await it.get("shop/tenant")).status, (await it.get("fresh")).status]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await second.metric("fleetward_pass_secrets")).toBe(0);
    first = await it.start();
    for (const name of ["own", "web/tenant", "shop/tenant", "fresh"]) await expectServed(name, HOME);
    expect((await it.kube.get({ ...GRANTS, name: "teams" })).metadata.annotations).toEqual({
      [SERVED_BY]: HOME,
    });
  });

  test("each serves its own namespace, whatever the other's grants cover", async () => {
    await it.put(passSecret("second/own", { a: "db" }));
    await expectServed("second/own", "second");
    await expectLeft(first, "second/own");
  });

  test("a grant belongs to the release that it names, or to one that has its entries", async () => {
    await it.grant("named", { operatorNamespace: "second", namespaces: ["web"], paths: ["other/"] });
    await it.grant("unnamed", { namespaces: ["web"], paths: ["only/"] });
    for (const [name, a] of [
      ["web/named", "other/db"],
      ["web/only", "only/db"],
    ]) {
      await it.put(passSecret(name, { a }));
      await expectServed(name, "second");
    }
  });

  test("a tenant cannot take one release's grant to the other's store", async () => {
    const object = passSecret("shop/forged", { a: "teams/shop/db" });
    const metadata = { ...object.metadata, annotations: { [SERVED_BY]: "second" } };
    expect((await it.sync({ ...object, metadata }, "NotGranted")).message).toContain(`namespace ${HOME}`);
    expect(await it.secret("shop/forged")).toBeUndefined();
  });

  test("what no release may serve is told so, also under a grant for a release that is not there", async () => {
    await it.grant("typo", {
      operatorNamespace: "secnod",
      namespaces: ["web"],
      paths: ["db"],
      targetNamespaces: ["shop"],
    });
    const { message } = await it.sync(
      passSecret("web/nobody", { a: "db" }, { to: "shop/nobody" }),
      "NotGranted",
    );
    expect([message.endsWith("secnod"), await releaseOf("web/nobody")]).toEqual([true, undefined]);
  });

  test("a status that comes late does not replace that of the release that took the object", async () => {
    await second.stop();
    const late = "web/late";
    let isTaken = false;
    const proxy = await startFaultProxy(it.cluster, ({ url }) => {
      if (isTaken || !url.includes("/late/status")) return undefined;
      isTaken = true;
      it.cluster.kubectl(["annotate", "passsecret", "late", "-n", "web", `${SERVED_BY}=third`]);
      return undefined;
    });
    await first.stop();
    await it.put(passSecret(late, { a: "db" }, { to: "default/late" }));
    second = await startSecond(proxy.kubeconfig());
    await expectLeft(second, late);
    expect([isTaken, (await it.get(late)).status]).toEqual([true, undefined]);
    await second.stop();
  });

  test("a Secret that 0.1.0 wrote stays with the release whose store it came from", async () => {
    await it.grant("old", { namespaces: ["default"], paths: ["other/"] });
    const commit = it.store.git("rev-parse", "HEAD");
    await restore(it.kube, asReleased(passSecret("default/old", { a: "other/db" }), { a: "first" }, commit));
    second = await startSecond();
    await expectLeft(second, "default/old");
    first = await it.start();
    await eventually(() => expectServed("default/old", HOME));
  });

  test("a dry run and the release of finalizers keep to one release", async () => {
    expect(it.task(["--dry-run"]).stdout).not.toMatch(/second\/own|web\/named/);
    const flags = ["--release-finalizers", "--dry-run"];
    const asAdmin = (...more) => it.task([...flags, ...more], {}, it.cluster.kubeconfig);
    expect(asAdmin("--namespace=second").stdout).toBe(
      "second/own\nweb/named\nweb/only\n3 PassSecrets would be released\n",
    );
    expect(asAdmin()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("name one with --namespace"),
    });
  });

  test("the annotation hands an object over, and only its release deletes its Secret", async () => {
    await it.kube.patch({ ...GRANTS, name: "named" }, { spec: { operatorNamespace: HOME } });
    await it.expectReason("web/named", "NotGranted");
    await it.kube.patch(
      { ...PASS_SECRETS, ...named("web/named") },
      { metadata: { annotations: { [SERVED_BY]: HOME } } },
    );
    await expectServed("web/named", HOME);
    await first.stop();
    for (const name of ["web/named", "web/only"]) await it.remove(name);
    await it.expectGone("web/only");
    expect([await it.dataOf("web/named"), await it.dataOf("web/only")]).toEqual([{ a: "first" }, undefined]);
    await it.start();
    await it.expectData("web/named", undefined);
  });
});
