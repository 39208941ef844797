import { afterAll, beforeAll, expect, test } from "vitest";
import { teardownOf } from "../src/operator/controllers/pass-secret/teardown.ts";
import { installChart } from "./support/chart.ts";
import { eventually } from "./support/operator.ts";
import {
  HOME,
  named,
  PASS_PROGRAMS,
  PASS_SECRETS,
  passSecret,
  SECRETS,
  startPassCluster,
} from "./support/pass-cluster.ts";
import { describeWith } from "./support/programs.ts";

const CRDS = { apiVersion: "apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };
const CRD = { ...CRDS, name: "passsecrets.secrets.premiscale.com" };
const NAMESPACES = { apiVersion: "v1", plural: "namespaces" };
const OWN = { metadata: { labels: { tier: "db" }, annotations: { team: "web" } } };

describeWith(PASS_PROGRAMS, "what deleting a PassSecret deletes", () => {
  let it, operator;
  beforeAll(async () => {
    it = await startPassCluster();
    it.publish({ one: "one", two: "two", json: '{"auths":{}}', "teams/web/db": "web" });
    operator = await it.start();
  });
  afterAll(() => it?.stop());

  const edit = (name, patch) => it.kube.patch({ ...SECRETS, ...named(name) }, patch);
  const share = (name) => edit(name, { stringData: { theirs: "x" } });
  const drop = (name) => it.remove(name).then(() => it.expectGone(name));
  const expectEvent = (name, reason) =>
    eventually(async () => {
      const fieldSelector = `involvedObject.name=${name},reason=${reason}`;
      const { items } = await it.kube.list({ apiVersion: "v1", plural: "events" }, { fieldSelector });
      expect(items).toHaveLength(1);
      return items[0].message;
    });
  const expectNoCrd = (crd = CRD) => eventually(async () => expect(await it.kube.get(crd)).toBeUndefined());
  async function reinstall() {
    installChart(it.cluster, it.values);
    await operator.stop();
    operator = await it.start();
  }

  test("a Secret with nothing else in it is deleted, after a deletion or a rename", async () => {
    await it.sync(passSecret("plain", { a: "one" }, { to: "web/first" }));
    await edit("web/first", { metadata: { labels: { theirs: "x" } } });
    await it.sync(passSecret("plain", { a: "one" }, { to: "web/second" }));
    await drop("plain");
    expect([await it.secret("web/first"), await it.secret("web/second")]).toEqual([undefined, undefined]);
  });

  test.for([
    ["deleted", drop],
    ["renamed", (name) => it.sync(passSecret(name, { a: "one" }, { to: "web/elsewhere" }))],
  ])("others' keys stay, without our keys and marks, when the PassSecret is %s", async ([name, change]) => {
    await it.sync(passSecret(name, { a: "one", b: "two" }, OWN));
    const theirs = { labels: { theirs: "x" }, annotations: { theirs: "x" } };
    const { uid } = (await edit(name, { stringData: { theirs: "x" }, metadata: theirs })).metadata;
    await change(name);
    expect(await it.dataOf(name)).toEqual({ theirs: "x" });
    const { labels, annotations, ...rest } = (await it.secret(name)).metadata;
    expect([rest.uid, { labels, annotations }]).toEqual([uid, theirs]);
  });

  test.for([
    { name: "tls", keys: { "tls.crt": "one", "tls.key": "two" }, left: { "tls.crt": "", "tls.key": "" } },
    { name: "basic-auth", keys: { password: "one" }, left: { username: "" } },
    { name: "ssh-auth", keys: { "ssh-privatekey": "one" }, left: { "ssh-privatekey": "\n" } },
    { name: "dockercfg", keys: { ".dockercfg": "json" }, left: { ".dockercfg": "{}" } },
    { name: "dockerconfigjson", keys: { ".dockerconfigjson": "json" }, left: { ".dockerconfigjson": "{}" } },
  ])("a shared Secret of type $name loses our values", async ({ name, keys, left }) => {
    await it.sync(passSecret(name, { ...keys, extra: "one" }, { secret: { type: `kubernetes.io/${name}` } }));
    await share(name);
    await drop(name);
    expect(await it.dataOf(name)).toEqual({ ...left, theirs: "x" });
  });

  test("a shared immutable Secret stays whole, and an Event names what is left", async () => {
    await it.sync(passSecret("frozen", { a: "one" }));
    await share("frozen");
    await it.sync(passSecret("frozen", { a: "one" }, { secret: { immutable: true } }));
    await drop("frozen");
    expect(await it.dataOf("frozen")).toEqual({ a: "one", theirs: "x" });
    expect(await expectEvent("frozen", "KeysLeft")).toContain("keeps a,");
  });

  test("a token that Kubernetes filled in is nobody else's key", async () => {
    const type = "kubernetes.io/service-account-token";
    const metadata = { annotations: { "kubernetes.io/service-account.name": "app" } };
    await it.grant("tokens", { namespaces: [HOME], paths: ["one"], types: [type] });
    for (const name of ["token", "shared-token"]) {
      await it.sync(passSecret(name, { a: "one" }, { secret: { type }, metadata }));
      await edit(name, { stringData: { token: "t", ...(name !== "token" && { theirs: "x" }) } });
      await drop(name);
    }
    expect([await it.dataOf("token"), await it.dataOf("shared-token")]).toEqual([
      undefined,
      { token: "t", theirs: "x" },
    ]);
    await expectEvent("shared-token", "KeysLeft");
  });

  test("a Secret is not recreated while it holds others' keys", async () => {
    await it.sync(passSecret("retyped", { password: "one" }));
    await share("retyped");
    await eventually(async () => expect((await it.get("retyped")).status.foreignKeys).toEqual(["theirs"]));
    const secret = { type: "kubernetes.io/basic-auth" };
    await it.sync(passSecret("retyped", { password: "two" }, { secret, recreate: true }), "RecreateNeeded");
    expect(await it.dataOf("retyped")).toEqual({ password: "one", theirs: "x" });
    await edit("retyped", { data: { theirs: null } });
    await it.expectData("retyped", { password: "two" });
    await share("retyped");
  });

  test("a Secret that pass-operator left behind keeps its unknown keys, as the dry run says", async () => {
    await operator.stop();
    const marked = { metadata: { annotations: { "secrets.premiscale.com/managed": "true" } } };
    await it.putSecret("inherited", { a: "one", unknown: "x" }, marked);
    const object = passSecret("inherited", { a: "one" });
    await it.put({
      ...object,
      metadata: { ...object.metadata, finalizers: ["secrets.premiscale.com/finalizer"] },
    });
    for (const name of ["inherited", "retyped"]) await it.remove(name);
    const { stdout } = it.task(["--dry-run"]);
    expect(stdout).toContain("withdraw from Secret fleetward/inherited, which stays for: unknown\n");
    expect(stdout).toContain("withdraw from Secret fleetward/retyped, which stays for: theirs\n");
    operator = await it.start();
    await it.expectGone("inherited");
    expect(await it.dataOf("inherited")).toEqual({ unknown: "x" });
  });

  test("turning crds.install off and on again deletes nothing", async () => {
    await it.sync(passSecret("toggled", { a: "one" }));
    const state = () =>
      Promise.all([
        it.get("toggled"),
        it.secret("toggled"),
        it.kube.get(CRD).then(({ metadata }) => [metadata.uid, metadata.deletionTimestamp]),
      ]);
    const before = await state();
    for (const install of [false, true]) {
      installChart(it.cluster, { ...it.values, crds: { install } });
      expect(await state()).toEqual(before);
    }
  });

  test("deleting the CRD of grants freezes the tenants' Secrets", async () => {
    await it.grant("teams", { namespaces: ["web"], paths: ["teams/{namespace}/"] });
    await it.sync(passSecret("web/tenant", { a: "teams/web/db" }));
    const before = await it.secret("web/tenant");
    await it.kube.delete({ ...CRDS, name: "passsecretgrants.fleetward.dev" });
    await it.expectReason("web/tenant", "NotGranted");
    expect(await it.secret("web/tenant")).toEqual(before);
  });

  async function startLate() {
    await eventually(async () => expect((await it.get("survivor")).metadata.deletionTimestamp).toBeDefined());
    expect(it.task(["--dry-run"]).stdout).toContain("retain Secret web/survivor, since");
    operator = await it.start({}, { untilReady: false });
  }

  test.for(["runs", "is stopped"])(
    "deleting the CRD while the operator %s deletes no Secret",
    async (state) => {
      const object = passSecret("survivor", { a: "one" }, { to: "web/survivor" });
      await it.sync(object);
      const inWeb = async () => (await it.kube.list({ ...SECRETS, namespace: "web" })).items;
      const before = await inWeb();
      if (state !== "runs") await operator.stop();
      await it.kube.delete(CRD);
      if (state !== "runs") await startLate();
      await expectNoCrd();
      expect(await inWeb()).toEqual(before);

      await reinstall();
      await it.sync(passSecret("survivor", { b: "two" }, { to: "web/survivor" }));
      expect(await it.dataOf("web/survivor")).toEqual({ b: "two" });
      expect(before.map(({ metadata }) => metadata.uid)).toContain(
        (await it.secret("web/survivor")).metadata.uid,
      );
    },
  );

  test("nor does a CRD that is forced out and installed again", async () => {
    await operator.stop();
    await it.kube.delete(CRD);
    await eventually(async () => expect((await it.get("survivor")).metadata.deletionTimestamp).toBeDefined());
    await it.kube.patch(CRD, { metadata: { finalizers: null } });
    await expectNoCrd();
    installChart(it.cluster, it.values);
    await eventually(async () => expect((await it.kube.list(PASS_SECRETS)).items).toHaveLength(1));
    operator = await it.start();
    await it.expectGone("survivor");
    expect(await it.dataOf("web/survivor")).toEqual({ b: "two" });
  });

  // The server sets these times, so only a made-up object can be sure to share a second with the CRD.
  test.for([
    [-1, -1, "its CRD"],
    [-1, 0, "its CRD"],
    [0, 0, "its CRD"],
    [-1, 1, "its CRD"],
    [0, 1, undefined],
    [1, 1, undefined],
  ])("made %i s and deleted %i s after the CRD came, it goes with: %s", async ([made, deleted, expected]) => {
    const installed = Date.parse((await it.kube.get(CRD)).metadata.creationTimestamp);
    const after = (seconds) => new Date(installed + seconds * 1000).toISOString();
    const metadata = {
      ...named("web/tied"),
      creationTimestamp: after(made),
      deletionTimestamp: after(deleted),
    };
    expect(await teardownOf({ metadata }, it.kube, HOME)).toBe(expected);
  });

  test("a role that cannot read the CRD leaves the Secret, and says why", async () => {
    await it.sync(passSecret("unsure", { a: "one" }));
    const address = {
      apiVersion: "rbac.authorization.k8s.io/v1",
      plural: "clusterroles",
      name: `fleetward:${HOME}`,
    };
    const { rules } = await it.kube.get(address);
    await it.kube.patch(address, {
      rules: rules.filter(({ resources }) => !resources.includes(CRDS.plural)),
    });
    const may = () =>
      it.cluster.kubectl([
        "auth",
        "can-i",
        "get",
        `crd/${CRD.name}`,
        "-A",
        `--as=system:serviceaccount:${HOME}:fleetward`,
      ]).status === 0;
    await eventually(() => expect(may()).toBe(false));
    await drop("unsure");
    expect(await it.dataOf("unsure")).toEqual({ a: "one" });
    expect(await expectEvent("unsure", "SecretLeft")).toContain(
      'cannot get resource "customresourcedefinitions"',
    );
    await it.kube.patch(address, { rules });
    await eventually(() => expect(may()).toBe(true));
  });

  // No controller empties a namespace here, so the test deletes the PassSecret first, as that one may.
  test("a tenant's namespace takes its Secrets along; the operator's own does not", async () => {
    await it.grant("across", { namespaces: ["shop"], paths: ["one"], targetNamespaces: ["web"] });
    for (const namespace of ["shop", HOME]) {
      await it.sync(passSecret(`${namespace}/across`, { a: "one" }, { to: `web/from-${namespace}` }));
      await it.kube.delete({ ...NAMESPACES, name: namespace });
      await drop(`${namespace}/across`);
    }
    expect([await it.dataOf("web/from-shop"), await it.dataOf(`web/from-${HOME}`)]).toEqual([
      undefined,
      { a: "one" },
    ]);
  });
});
