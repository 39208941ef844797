import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { helm, helmVariables, releaseIn } from "./support/chart.ts";
import { built, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { PASS_PROGRAMS, PASS_SECRETS, passSecret, startPassCluster } from "./support/pass-cluster.ts";
import { OLD_CHARTS } from "./support/pass-operator-charts.ts";
import { describeWith } from "./support/programs.ts";

const OLD = "pass-operator";
const PAGE = readFileSync(inProject("docs/migrating/pass-operator.md"), "utf8");
const BLOCKS = [...PAGE.matchAll(/^( *)```(\w+)\n(.*?)^ *```/gms)].map(([, indent, language, text]) => ({
  language,
  text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
}));

describeWith([...PASS_PROGRAMS, "bash"], "the page on migrating from pass-operator", () => {
  let it;
  beforeAll(async () => {
    it = await startPassCluster({ hasChart: false });
    it.publish({ db: "value" });
  });
  afterAll(() => it?.stop());

  async function installOld(cwd) {
    const operator = {
      gpg: { createSecret: true, value: it.key.secret().toString("base64"), passphrase: "open sesame" },
      ssh: { createSecret: true, value: btoa("unused") },
    };
    for (const name of [`${OLD}-crds`, OLD]) {
      const args = ["install", name, join(cwd, name), "-n", OLD, "--create-namespace", "--values", "-"];
      expect(helm(it.cluster, args, JSON.stringify({ operator }))).toMatchObject({ status: 0 });
    }
    it.cluster.kubectl(["wait", "--for=condition=Established", "crds", "--all"]);
    const marked = { metadata: { annotations: { "secrets.premiscale.com/managed": "true" } } };
    for (const namespace of ["web", "kube-system"]) {
      const object = passSecret(`${OLD}/${namespace}`, { a: "db" }, { to: `${namespace}/db` });
      await it.put({
        ...object,
        metadata: { ...object.metadata, finalizers: ["secrets.premiscale.com/finalizer"] },
      });
      await it.putSecret(`${namespace}/db`, { a: "value" }, marked);
    }
    // pass-operator never served this one, so the migration must not start to.
    await it.put(passSecret("shop/planted", { a: "db" }));
  }

  /** The operator, with the key and passphrase that its pod would have mounted. */
  async function startPod() {
    const { kubeconfig, pod } = releaseIn(it.cluster, OLD);
    const files = {};
    for (const { secret } of pod.volumes.find(({ name }) => name === "pass").projected.sources)
      for (const { key, path } of secret.items)
        files[path.toUpperCase()] = (await it.dataOf(`${OLD}/${secret.name}`))[key];
    expect(Object.values(files)).toEqual(Array(3).fill(expect.any(String)));
    return it.start({ ...files, OPERATOR_NAMESPACE: OLD }, { kubeconfig });
  }

  async function uids() {
    const secrets = await Promise.all(
      ["web/db", "kube-system/db", `${OLD}/private-gpg-key`, `${OLD}/private-ssh-key`].map(it.secret),
    );
    const objects = [...secrets, ...(await it.kube.list(PASS_SECRETS)).items];
    return objects.map((object) => [object?.metadata.uid, object?.metadata.deletionTimestamp]);
  }

  test("its steps, run as written, remove the old releases and lose nothing", async () => {
    const cwd = folder(OLD_CHARTS);
    symlinkSync(inProject("charts"), join(cwd, "charts"));
    await installOld(cwd);
    const before = await uids();
    const deployment = () =>
      it.kube.get({ apiVersion: "apps/v1", plural: "deployments", namespace: OLD, name: OLD });

    const [names, ...steps] = BLOCKS;
    const env = { ...it.env, ...helmVariables(it.cluster) };
    let operator;
    for (const { language, text } of steps) {
      if (language === "yaml") {
        writeFileSync(join(cwd, "values.yaml"), text);
        continue;
      }
      const script = `set -euo pipefail; fleetward() { "$0" '${built("fleetward")}' "$@"; }\n${names.text}${text}`;
      const { status, stderr } = run("bash", ["-c", script, process.execPath], { cwd, env });
      // The preview finds a PassSecret that needs a grant.
      expect({ text, status, stderr }).toMatchObject({ status: text.includes("--dry-run") ? 1 : 0 });
      expect(await uids()).toEqual(before);
      if (!text.includes("helm install")) continue;
      expect((await deployment()).spec.replicas).toBe(0);
      operator = await startPod();
    }

    expect(helm(it.cluster, ["list", "--all-namespaces", "--short"]).stdout).toBe("fleetward\n");
    expect(await deployment()).toBeUndefined();
    expect(helm(it.cluster, ["uninstall", `${OLD}-crds`, "-n", OLD]).stderr).toContain("not found");
    await operator.stop();
    await startPod();
    it.publish({ db: "rotated" });
    for (const name of ["web/db", "kube-system/db"]) await it.expectData(name, { a: "rotated" });
    await it.expectReason("shop/planted", "NotGranted");
    expect(await uids()).toEqual(before);
    await it.remove(`${OLD}/web`);
    await it.expectData("web/db", undefined);
  }, 180_000);
});
