import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { helm } from "./support/chart.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { folder } from "./support/folder.ts";
import { startSshd, SERVER_PROGRAMS } from "./support/git-servers.ts";
import { eventually, shortenLease } from "./support/operator.ts";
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
import { startRelay } from "./support/relay.ts";

const COUNT = 40;
const FINALIZER = "secrets.premiscale.com/finalizer";

describeWith(
  [...PASS_PROGRAMS, ...SERVER_PROGRAMS],
  "PassSecrets through a migration and through faults",
  () => {
    let it;
    beforeAll(async () => {
      it = await startPassCluster();
      it.publish({ one: "één\n", two: "two\n" });
    });
    afterAll(() => it?.stop());

    const task = (flags, env?) => it.task(flags, env);
    async function start(env, options = {}) {
      const operator = await it.start(env, options);
      onTestFinished(() => operator.stop().catch(() => {}));
      return operator;
    }

    test("names every mistake in its settings, and no secret", () => {
      const env = {
        PASS_GIT_URL: "http://127.0.0.1/store",
        PASS_GPG_KEY_FILE: "pasted key",
        OPERATOR_INTERVAL: "soon",
      };
      const { status, stderr } = task([], env);
      expect(status).toBe(2);
      expect(stderr).toMatch(/PASS_GPG_KEY cannot be read.*SSH, https.*OPERATOR_INTERVAL/);
      expect(stderr).not.toContain("pasted");
      expect(task([], { ...it.env, PASS_GPG_PASSPHRASE: "wrong" })).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("does not unlock"),
      });
      expect(task([], { ...it.env, PASS_ALLOWED_SIGNERS: "# nobody" }).stderr).toContain(
        "hold no OpenPGP or SSH public key",
      );
    });

    test("previews pass-operator's objects, then takes them over in place, over SSH", async () => {
      const marked = { metadata: { annotations: { "secrets.premiscale.com/managed": "true" } } };
      const inherit = ({ spec, ...object }, handled = spec) => {
        const annotations = {
          "kopf.zalando.org/last-handled-configuration": JSON.stringify({ spec: handled }),
        };
        return it.kube.create(
          { ...PASS_SECRETS, namespace: HOME },
          { ...object, spec, metadata: { ...object.metadata, annotations, finalizers: [FINALIZER] } },
        );
      };
      const old = await it.putSecret("web/old", { a: "Ã©Ã©n", b: "two", unknown: "kept" }, marked);
      await inherit(passSecret("old", { a: "one", b: "two" }, { to: "web/old" }));
      const keyless = await it.putSecret("keyless", {});
      await inherit(passSecret("keyless", {}));
      await it.putSecret("former", { a: "two" }, marked);
      await inherit(passSecret("renamed", { a: "two" }), passSecret("former", { a: "two" }).spec);
      await it.putSecret("stuck", { a: "x" }, marked);
      await inherit(passSecret("stuck", { a: "absent" }));
      await it.remove("stuck");
      await inherit(passSecret("system", { a: "two" }, { to: "kube-system/system" }));
      const unrelated = await it.putSecret("unrelated", { a: "theirs" });
      await inherit(passSecret("unrelated", { a: "two" }));
      await it.remove("unrelated");

      const before = await it.kube.list(SECRETS);
      const { status, stdout } = task(["--dry-run"]);
      expect(stdout).toContain(
        "#   adopt Secret web/old\n#   keys whose bytes change: a\n#   unknown keys, kept: unknown\n",
      );
      expect(stdout).toMatch(
        /delete Secret fleetward\/former[^]*delete Secret fleetward\/stuck[^]*NotGranted[^]*1 blocked, 1 grant needed/,
      );
      expect([status, (await it.kube.list(SECRETS)).items]).toEqual([1, before.items]);
      expect(it.cluster.kubectl(["apply", "-f", "-"], stdout).status).toBe(0);
      expect(task(["--dry-run"]).status).toBe(0);

      const sshd = await startSshd(it.workstation, it.store.bare);
      onTestFinished(sshd.stop);
      const directory = folder({ "upstream-clone": "" });
      const ssh = {
        PASS_GIT_URL: sshd.url,
        PASS_SSH_PRIVATE_KEY: sshd.privateKey,
        PASS_SSH_KNOWN_HOSTS: sshd.knownHosts(),
      };
      await start({ ...ssh, PASS_DIRECTORY: directory, OPERATOR_INTERVAL: "60", OPERATOR_PRIORITY: "100" });
      for (const name of ["old", "keyless", "renamed", "system"]) await it.expectReason(name, "Synced");
      for (const name of ["stuck", "unrelated"]) await it.expectGone(name);
      expect(await it.dataOf("web/old")).toEqual({ a: "één", b: "two", unknown: "kept" });
      const uids = await Promise.all(
        ["web/old", "keyless", "former", "stuck"].map(async (name) => (await it.secret(name))?.metadata.uid),
      );
      expect(uids).toEqual([old.metadata.uid, keyless.metadata.uid, undefined, undefined]);
      expect(await it.secret("unrelated")).toEqual(unrelated);
      expect(
        ["upstream-clone", "fleetward.git/HEAD"].every((path) => existsSync(join(directory, path))),
      ).toBe(true);
    });

    const rotate = (value) => it.publish({ "many/a": value, "many/b": value });
    const inShop = { ...SECRETS, namespace: "shop" };
    const valuesOf = ({ data = {} }) => ["a", "b"].map((key) => atob(data[key] ?? "")).join();
    const expectAll = (value) =>
      eventually(async () =>
        expect((await it.kube.list(inShop)).items.map(valuesOf)).toEqual(
          Array(COUNT).fill(`${value},${value}`),
        ),
      );

    /** Every state that the Secrets pass through from now on: none may be deleted, empty or half-written. */
    async function observe() {
      const [ended, states] = [new AbortController(), new Set()];
      const { resourceVersion } = await it.kube.list(inShop);
      const watching = (async () => {
        for await (const { type, object } of it.kube.watch(inShop, {
          resourceVersion,
          signal: ended.signal,
        })) {
          if (type !== "BOOKMARK") states.add(type === "DELETED" ? type : valuesOf(object));
        }
      })().catch(() => {});
      return () => (ended.abort(), watching.then(() => [...states]));
    }

    test("a leader killed in the middle of a sync is followed by the other replica", async () => {
      rotate("v1");
      for (let i = 0; i < COUNT; i++)
        await it.put(passSecret(`many-${i}`, { a: "many/a", b: "many/b" }, { to: `shop/many-${i}` }));
      let updates = 0;
      const proxy = await startFaultProxy(it.cluster, ({ method, url }) => {
        if (method !== "PUT" || !url.includes("/shop/secrets/") || ++updates < 5) return undefined;
        leader.signal("SIGKILL");
        return "lose";
      });
      const leader = await start({ PASS_DECRYPT_THREADS: "1" }, { kubeconfig: proxy.kubeconfig() });
      await expectAll("v1");
      const standby = await start();
      expect(await standby.metric("fleetward_leader")).toBe(0);
      const states = await observe();
      rotate("v2");
      await leader.exited;
      await shortenLease(it.kube, HOME, "pass-secret");
      await expectAll("v2");
      expect(await states()).toEqual(["v2,v2"]);
      const finished = standby
        .logs()
        .filter(({ message }) => message.startsWith("updated Secret shop/")).length;
      expect([finished > 0, finished < COUNT]).toEqual([true, true]);
    });

    test("an API server restart, with an expired watch, loses no change", async () => {
      const relay = await startRelay(it.release.kubeconfig);
      const operator = await start({}, { kubeconfig: relay.kubeconfig });
      onTestFinished(() => relay.stop());
      await eventually(async () =>
        expect(await operator.metric("fleetward_pass_decryptions_total")).toBeGreaterThan(0),
      );
      relay.block();
      await it.kube.delete({ ...inShop, name: "many-0" });
      await it.remove("old");
      await it.cluster.restartApiServer(() => rotate("v3"));
      relay.unblock();
      relay.reset();
      await expectAll("v3");
      await it.expectGone("old");
      expect(operator.output()).toContain("the watch expired");
      expect(await operator.stop()).toBe(0);
    });

    test("a force-push is refused even by a new pod, until the commit is accepted; a webhook fetches at once", async () => {
      it.store.git("reset", "--quiet", "--hard", "HEAD~2");
      const commit = rotate("rewritten");
      const operator = await start({
        OPERATOR_INTERVAL: "1h",
        OPERATOR_INITIAL_DELAY: "1h",
        PASS_WEBHOOK_SECRET: "hook",
      });
      const call = () =>
        operator.request("/webhooks/pass-secret", {
          method: "POST",
          headers: { authorization: "Bearer hook" },
        });
      expect((await it.expectReason("many-0", "HistoryRewritten")).message).toContain(commit);
      await expectAll("v3");
      await it.kube.patch(
        { apiVersion: "v1", plural: "configmaps", ...named("fleetward-pass-secret") },
        { data: { commit } },
      );
      await call();
      await expectAll("rewritten");
      rotate("v4");
      await call();
      await expectAll("v4");
    });

    test("an unsigned commit changes nothing once signatures are required", async () => {
      const signer = it.workstation.key("signer");
      it.store.git("commit", "--allow-empty", "--message=Begin to sign", `--gpg-sign=${signer.id}`);
      it.store.push();
      await start({ PASS_ALLOWED_SIGNERS: signer.public().toString() });
      await eventually(async () => {
        const { data } = await it.kube.get({
          apiVersion: "v1",
          plural: "configmaps",
          ...named("fleetward-pass-secret"),
        });
        expect(data.commit).toBe(it.store.git("rev-parse", "HEAD"));
      });
      rotate("unsigned");
      await it.expectReason("many-0", "CommitNotSigned");
      await expectAll("v4");
    });

    test("finalizers are released with no operator, key or store, and Secrets outlive the uninstall", async () => {
      await it.remove("many-0");
      expect(task(["--release-finalizers", "--dry-run"], {}).stdout).toContain("would be released");
      expect(await it.get("many-0")).toBeDefined();
      expect(task(["--release-finalizers"], {})).toMatchObject({
        status: 0,
        stdout: expect.stringContaining("fleetward/many-0\n"),
      });
      expect(helm(it.cluster, ["uninstall", "fleetward", "--namespace", HOME]).status).toBe(0);
      const { items } = await it.kube.list(PASS_SECRETS);
      expect([items.length, items.flatMap(({ metadata }) => metadata.finalizers ?? [])]).toEqual([
        COUNT + 2,
        [],
      ]);
      await expectAll("v4");
    });
  },
);
