import { createHmac } from "node:crypto";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "./support/operator.ts";
import {
  GRANTS,
  HOME,
  named,
  PASS_PROGRAMS,
  passSecret,
  SECRETS,
  startPassCluster,
} from "./support/pass-cluster.ts";
import { describeWith } from "./support/programs.ts";

/** In every value that could leak. Its length is a multiple of three, so its base64 starts each value's. */
const MARKER = "MARKER-5ecre";
const [ONE, TWO] = [`${MARKER}-one`, `${MARKER}-two`];
const BINARY = Buffer.from([0xff, 0x00, 0xc3, 0x0d, 0x0a, 0x20]);

describeWith(PASS_PROGRAMS, "the PassSecret controller, as the chart's service account", () => {
  let it, operator;
  beforeAll(async () => {
    it = await startPassCluster();
    it.store.link("teams/web/borrowed.gpg", "../../one.gpg");
    it.store.link("teams/web/dangling.gpg", "../../absent.gpg");
    it.store.link("linked", "teams/web");
    it.store.link("outside.gpg", "../elsewhere.gpg");
    it.publish({
      one: `${ONE}\n`,
      two: `${TWO}\n`,
      text: "  voilà \n\n",
      binary: BINARY,
      empty: "",
      login: `${MARKER}@/\nUser: app\n`,
      json: "{}",
      "teams/web/db": ONE,
      "teams/website/db": TWO,
    });
    operator = await it.start({ PASS_WEBHOOK_SECRET: "hook" });
  });
  afterAll(() => it?.stop());

  const sync = (object, reason?) => it.sync(object, reason);
  const edit = (name, patch) => it.kube.patch({ ...SECRETS, ...named(name) }, patch);
  async function twoFetches() {
    const fetches = () => operator.metric("fleetward_pass_fetches_total");
    const before = await fetches();
    await eventually(async () => expect(await fetches()).toBeGreaterThan(before + 2));
  }

  test("writes values with their bytes, and labels and annotations as they are spelt", async () => {
    const metadata = {
      labels: { "app.kubernetes.io/part-of": "shop" },
      annotations: { "example.com/owned_by": "web" },
    };
    const keys = { a: "/one", b: "text", c: "binary", d: "empty", e: "linked/../two", f: "linked/db" };
    await sync(passSecret("plain", keys, { to: "web/plain", metadata }));
    expect(await it.dataOf("web/plain")).toMatchObject({ a: ONE, b: "  voilà", d: "", e: TWO, f: ONE });
    expect((await it.dataOf("web/plain", "hex")).c).toBe(BINARY.toString("hex"));
    expect((await it.secret("web/plain")).metadata).toMatchObject(metadata);
    const table = it.cluster.kubectl(["get", "passsecret", "plain", "-n", HOME]).stdout;
    expect(table).toMatch(
      /SECRET NAME +SECRET NAMESPACE +SECRET TYPE +READY +AGE\nplain +plain +web +Opaque +True/,
    );
  });

  test("takes the raw entry with its newline, the first line or a field, and fills templates", async () => {
    const values = {
      raw: { format: "Raw" },
      password: { format: "FirstLine" },
      user: { field: "user", omit: true },
    };
    const keys = { raw: "one", password: "login", user: "login" };
    await sync(
      passSecret("formats", keys, { values, templates: { url: "db://$(user):$(password | urlencode)@db" } }),
    );
    const data = { raw: `${ONE}\n`, password: `${MARKER}@/`, url: `db://app:${MARKER}%40%2F@db` };
    expect(await it.dataOf("formats")).toEqual(data);
    await sync(passSecret("formats", keys, { values: { user: { field: "absent" } } }), "FieldMissing");
    await sync(passSecret("formats", keys, { templates: { url: "$(pasword)" } }), "InvalidSpec");
    expect(await it.dataOf("formats")).toEqual(data);
  });

  test.for([
    ["Opaque", {}],
    ["kubernetes.io/tls", { "tls.crt": "one", "tls.key": "two" }],
    ["kubernetes.io/basic-auth", { password: "one" }],
    ["kubernetes.io/ssh-auth", { "ssh-privatekey": "one" }],
    ["kubernetes.io/dockercfg", { ".dockercfg": "json" }],
    ["kubernetes.io/dockerconfigjson", { ".dockerconfigjson": "json" }],
    ["kubernetes.io/service-account-token", {}],
    ["bootstrap.kubernetes.io/token", { "token-id": "one", "token-secret": "two" }],
  ])("writes a Secret of type %s, the tokens only with a grant", async ([type, keys]) => {
    const name = type.toLowerCase().replace(/\W/g, "-");
    const metadata = { annotations: { "kubernetes.io/service-account.name": "app" } };
    const isToken = type.endsWith("token");
    await sync(passSecret(name, keys, { secret: { type }, metadata }), isToken ? "NotGranted" : "Synced");
    if (isToken) await it.grant(name, { namespaces: [HOME], paths: ["one", "two"], types: [type] });
    await it.expectReason(name, "Synced");
    expect((await it.secret(name)).type).toBe(type);
  });

  test("repairs a Secret that is edited, unlabelled or deleted", async () => {
    await sync(passSecret("repair", { a: "one" }, { metadata: { labels: { tier: "db" } } }));
    const { labels } = (await it.secret("repair")).metadata;
    await edit("repair", { stringData: { a: "edited" }, metadata: { labels: null } });
    await it.expectData("repair", { a: ONE });
    expect((await it.secret("repair")).metadata.labels).toEqual(labels);
    await it.kube.delete({ ...SECRETS, ...named("repair") });
    await it.expectData("repair", { a: ONE });
  });

  test("slows down when something else undoes each repair", async () => {
    await sync(passSecret("fight", { a: "one" }));
    for (let round = 0; round < 10; round++) {
      await it.expectData("fight", { a: ONE });
      await it.kube.delete({ ...SECRETS, ...named("fight") });
    }
    await it.expectReason("fight", "Contested");
    expect(await it.secret("fight")).toBeUndefined();
    await it.remove("fight");
    await it.expectGone("fight");
  });

  test("prunes its own keys and labels, and keeps and reports those of others", async () => {
    await sync(passSecret("prune", { a: "one", b: "two" }, { metadata: { labels: { old: "1" } } }));
    await edit("prune", { stringData: { theirs: "x" }, metadata: { labels: { theirs: "x" } } });
    await sync(passSecret("prune", { a: "one" }));
    expect(await it.dataOf("prune")).toEqual({ a: ONE, theirs: "x" });
    expect(Object.keys((await it.secret("prune")).metadata.labels)).toEqual([
      "fleetward.dev/managed-by",
      "theirs",
    ]);
    expect((await it.get("prune")).status.foreignKeys).toEqual(["theirs"]);
  });

  test("moves a Secret only once the new one is there, and leaves a copy of it alone", async () => {
    await sync(passSecret("move", { a: "one" }, { to: "web/before" }));
    const { labels, annotations } = (await it.secret("web/before")).metadata;
    await it.putSecret("shop/copy", { a: "copied" }, { metadata: { labels, annotations } });
    await sync(passSecret("move", { a: "one" }, { to: "later/after" }), "NamespaceMissing");
    expect(await it.dataOf("web/before")).toEqual({ a: ONE });
    await it.kube.create({ apiVersion: "v1", plural: "namespaces" }, { metadata: { name: "later" } });
    await it.expectReason("move", "Synced");
    const found = await Promise.all(
      ["web/before", "later/after", "shop/copy"].map((name) => it.dataOf(name)),
    );
    expect(found).toEqual([undefined, { a: ONE }, { a: "copied" }]);
  });

  test("recreates an immutable or retyped Secret only when asked, and only if the new one is valid", async () => {
    const secret = { immutable: true };
    await sync(passSecret("frozen", { a: "one" }, { secret }));
    await sync(passSecret("frozen", { a: "two" }, { secret }), "RecreateNeeded");
    const tls = { secret: { ...secret, type: "kubernetes.io/tls" }, recreate: true };
    const { message } = await sync(passSecret("frozen", { "tls.crt": "two" }, tls), "SecretRefused");
    expect(message).toContain("data[tls.key] is required");
    expect(await it.dataOf("frozen")).toEqual({ a: ONE });
    await sync(passSecret("frozen", { a: "two" }, { secret, recreate: true }));
    expect(await it.secret("frozen")).toMatchObject({ immutable: true, data: { a: btoa(TWO) } });
  });

  test("never touches another's Secret, and recovers when it goes or is offered", async () => {
    const theirs = await it.putSecret("theirs", { a: "theirs" });
    await sync(passSecret("theirs", { a: "one" }), "Conflict");
    await it.remove("theirs");
    await it.expectGone("theirs");
    expect(await it.secret("theirs")).toEqual(theirs);
    await sync(passSecret("first", { a: "one" }, { to: "theirs" }), "Conflict");
    await edit("theirs", { metadata: { annotations: { "fleetward.dev/pass-secret": `${HOME}/first` } } });
    await it.expectData("theirs", { a: ONE });
    await sync(passSecret("second", { a: "two" }, { to: "theirs" }), "Conflict");
    await it.remove("first");
    await it.expectReason("second", "Synced");
    expect(await it.dataOf("theirs")).toEqual({ a: TWO });
  });

  test("keeps the whole Secret while an entry is missing or undecryptable, then clears the condition", async () => {
    it.publish({ "keep/a": ONE, "keep/b": ONE });
    for (const name of ["keep", "doomed"]) await sync(passSecret(name, { a: "keep/a", b: "keep/b" }));
    it.store.git("rm", "--quiet", "keep/b.gpg");
    it.publish({ "keep/a": TWO });
    expect((await it.expectReason("keep", "EntryMissing")).message).toBe(
      "the entry for key b is not in the store",
    );
    it.store.write(
      "keep/b.gpg",
      it.workstation.gpg(["--encrypt", "-r", it.workstation.key("other").id], TWO),
    );
    it.store.push();
    await it.expectReason("keep", "DecryptionFailed");
    expect(await it.dataOf("keep")).toEqual({ a: ONE, b: ONE });
    await it.remove("doomed");
    await it.expectGone("doomed");
    expect(await it.secret("doomed")).toBeUndefined();
    const commit = it.publish({ "keep/b": TWO });
    await it.expectReason("keep", "Synced");
    expect(await it.dataOf("keep")).toEqual({ a: TWO, b: TWO });
    expect((await it.get("keep")).status).toMatchObject({
      commit,
      conditions: [{ status: "True" }, { status: "True" }],
    });
  });

  test("retains a Secret when asked, and a new PassSecret of that name takes it back", async () => {
    await sync(passSecret("retain", { a: "one" }, { deletionPolicy: "Retain" }));
    await it.remove("retain");
    await it.expectGone("retain");
    expect(await it.dataOf("retain")).toEqual({ a: ONE });
    await sync(passSecret("retain", { b: "two" }));
    expect(await it.dataOf("retain")).toEqual({ b: TWO });
  });

  test.for([
    ["InvalidPath", "climbs", { a: "../one" }, {}],
    ["InvalidPath", "links-out", { a: "outside" }, {}],
    ["EntryMissing", "pasted-value", { a: `${MARKER}-pasted` }, {}],
    ["InvalidSpec", "bad-target", { a: "one" }, { to: "No%Name" }],
    ["ProtectedSecret", "own-key", { a: "one" }, { to: "private-gpg-key" }],
    ["NotGranted", "system", { a: "one" }, { to: "kube-system/x" }],
    ["SecretRefused", "not-json", { ".dockercfg": "one" }, { secret: { type: "kubernetes.io/dockercfg" } }],
  ])("says %s for %s, and can still delete it", async ([reason, name, keys, options]) => {
    expect((await sync(passSecret(name, keys, options), reason)).message).not.toContain(MARKER);
    await it.remove(name);
    await it.expectGone(name);
  });

  test("gives another namespace only what a grant names, and freezes the Secret when that is revoked", async () => {
    await sync(passSecret("web/tenant", { a: "teams/web/db" }), "NotGranted");
    await it.grant("teams", { namespaces: ["*"], paths: ["teams/{namespace}/"] });
    await it.expectData("web/tenant", { a: ONE });
    const messages = new Set();
    for (const path of [
      "teams/website/db",
      "teams/website/absent",
      "teams/web/../../one",
      "teams/web/borrowed",
      "teams/web/dangling",
      "linked/db",
    ])
      messages.add((await sync(passSecret("web/denied", { a: path }), "NotGranted")).message);
    expect(messages.size).toBe(1);
    await sync(passSecret("web/denied", { a: "teams/web/db" }, { to: "shop/denied" }), "NotGranted");
    await it.kube.delete({ ...GRANTS, name: "teams" });
    await it.expectReason("web/tenant", "NotGranted");
    it.publish({ "teams/web/db": TWO });
    await it.expectData("web/plain", expect.objectContaining({ f: TWO }));
    expect(await it.dataOf("web/tenant")).toEqual({ a: ONE });
  });

  test("restarts the workloads that use a changed Secret, once, and no others", async () => {
    const deployments = { apiVersion: "apps/v1", plural: "deployments", namespace: "web" };
    for (const name of ["rolled", "bystander"]) {
      const containers = [{ name, image: "app", envFrom: [{ secretRef: { name } }] }];
      const spec = {
        selector: { matchLabels: { name } },
        template: { metadata: { labels: { name } }, spec: { containers } },
      };
      await it.kube.create(deployments, { metadata: { name }, spec });
    }
    const generations = async () =>
      (await it.kube.list(deployments)).items.map(({ metadata }) => metadata.generation);
    const options = { to: "web/rolled", rolloutRestart: true };
    await sync(passSecret("rolled", { a: "one" }, options));
    await sync(passSecret("rolled", { a: "one" }, { ...options, metadata: { labels: { new: "1" } } }));
    expect(await generations()).toEqual([1, 1]);
    await sync(passSecret("rolled", { a: "two" }, options));
    await twoFetches();
    expect(await generations()).toEqual([1, 2]);
  });

  test("takes a webhook only with its secret", async () => {
    const post = async (headers) =>
      (await operator.request("/webhooks/pass-secret", { method: "POST", body: "{}", headers })).status;
    const signed = (secret) => ({
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update("{}").digest("hex")}`,
    });
    const calls = [
      {},
      signed("wrong"),
      { "x-gitlab-token": "" },
      signed("hook"),
      { "x-gitlab-token": "hook" },
      { authorization: "Bearer hook" },
    ];
    expect(await Promise.all(calls.map(post))).toEqual([401, 401, 401, 202, 202, 202]);
  });

  test("still repairs from the last commit while the remote is away", async () => {
    renameSync(it.store.bare, `${it.store.bare}.away`);
    expect((await it.expectReason("repair", "RemoteUnreachable")).message).not.toContain(it.store.bare);
    await it.kube.delete({ ...SECRETS, ...named("repair") });
    await it.expectData("repair", { a: ONE });
    renameSync(`${it.store.bare}.away`, it.store.bare);
    await it.expectReason("repair", "Synced");
  });

  test("neither decrypts nor writes while idle, and does not hear of other Secrets", async () => {
    const counters = () =>
      Promise.all([
        operator.metric("fleetward_pass_decryptions_total"),
        operator.metric("fleetward_kubernetes_writes_total"),
        operator.metric("fleetward_reconciles_total", { queue: "passsecrets" }),
      ]);
    await eventually(async () => {
      const before = await counters();
      await twoFetches();
      expect(await counters()).toEqual(before);
    });
    const before = await counters();
    expect(before.every((count) => count > 0)).toBe(true);
    // Were this Secret watched, it would bring back the PassSecret that is denied it.
    await it.putSecret("shop/denied", { a: "theirs" });
    await twoFetches();
    expect(await counters()).toEqual(before);
  });

  test("has shown no value in a log, event, status, metric or file", async () => {
    const listed = (kinds) => JSON.parse(it.cluster.kubectl(["get", kinds, "-A", "-o", "json"]).stdout).items;
    const files = readdirSync(operator.home, { recursive: true, withFileTypes: true }).filter(
      (entry) => entry.isFile() && entry.parentPath.includes("fleetward-store"),
    );
    const places = {
      log: operator.output(),
      events: JSON.stringify(listed("events")),
      statuses: JSON.stringify(listed("passsecrets").map(({ status }) => status)),
      metadata: JSON.stringify(listed("secrets,configmaps,deployments").map(({ metadata }) => metadata)),
      metrics: (await operator.request("/metrics")).text,
      files: files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join(),
    };
    expect(places.log).toContain('"level":"debug"');
    expect(places.events).toContain("DecryptionFailed");
    expect(files.length).toBeGreaterThan(0);
    const leaks = Object.entries(places).filter(([, text]) =>
      [MARKER, btoa(MARKER), "open sesame"].some((value) => text.includes(value)),
    );
    expect(leaks.map(([place]) => place)).toEqual([]);
    expect(operator.logs().filter(({ level }) => level === "error")).toEqual([]);
  });
});
