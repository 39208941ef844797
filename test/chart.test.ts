import { afterAll, beforeAll, expect, test } from "vitest";
import { Election } from "../src/operator/election.ts";
import { createLogger } from "../src/operator/log.ts";
import { CHART, CHART_PROGRAMS, helm, installChart } from "./support/chart.ts";
import { startCluster } from "./support/cluster.ts";
import { fleetward } from "./support/commands.ts";
import { clientOf } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";

const PASS_SECRET = { passSecret: { git: { url: "https://git.example.com/store.git" } } };
const FIREWALL = {
  passSecret: { enabled: false },
  computeFirewall: { enabled: true, allowedProjects: { "*": ["*"] } },
};

describeWith(CHART_PROGRAMS, "the Helm chart", () => {
  let cluster, admin, release;
  beforeAll(async () => {
    cluster = await startCluster();
    admin = clientOf(cluster.kubeconfig);
    const metadata = { name: "fleetward", labels: { "pod-security.kubernetes.io/enforce": "restricted" } };
    await admin.create({ apiVersion: "v1", plural: "namespaces" }, { metadata });
    release = installChart(cluster, PASS_SECRET);
  });
  afterAll(async () => {
    admin?.close();
    await cluster?.stop();
  });

  /** Asks in the form `VERB GROUP/RESOURCE[/NAME] [NAMESPACE]`. */
  async function may(question) {
    const [verb, what, namespace = ""] = question.split(" ");
    const [group, resource, name = ""] = what.split("/");
    const user = "system:serviceaccount:fleetward:fleetward";
    const spec = { user, resourceAttributes: { verb, group, resource, name, namespace } };
    const reviews = { apiVersion: "authorization.k8s.io/v1", plural: "subjectaccessreviews" };
    return (await admin.create(reviews, { spec })).status.allowed;
  }

  test("passes Helm's own lint", () => {
    const { status, stdout } = helm(cluster, [
      "lint",
      "--strict",
      CHART,
      "--set=passSecret.git.url=file:///store",
    ]);
    expect({ status, stdout }).toMatchObject({ status: 0 });
  });

  test("its pod is admitted under the restricted Pod Security Standard", async () => {
    const pods = { apiVersion: "v1", plural: "pods", namespace: "fleetward" };
    const admit = (spec) => admin.create(pods, { metadata: { name: "operator" }, spec }, { dryRun: true });
    expect((await admit(release.pod)).spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
    await expect(admit({ ...release.pod, securityContext: {} })).rejects.toThrow("violates PodSecurity");
  });

  test("its service account can take, renew and release its Lease", async () => {
    const kube = clientOf(release.kubeconfig);
    const candidate = { namespace: "fleetward", name: "fleetward-pass-secret", leaseMs: 60_000 };
    const log = createLogger("silent", { write() {} });
    for (const identity of ["first", "second"]) {
      const election = new Election(kube, { ...candidate, identity }, log);
      expect(await election.acquire(AbortSignal.timeout(30_000))).toBe(true);
      await election.release();
    }
    kube.close();
  });

  test.for([
    ["watch secrets.premiscale.com/passsecrets", true],
    ["create /events team", true],
    ["delete secrets.premiscale.com/passsecrets team", false],
    ["list compute.cnrm.cloud.google.com/computefirewalls", false],
    ["update coordination.k8s.io/leases/other fleetward", false],
    ["create coordination.k8s.io/leases kube-system", false],
    ["create /pods fleetward", false],
    ["update apiextensions.k8s.io/customresourcedefinitions", false],
    ["create rbac.authorization.k8s.io/rolebindings team", false],
  ])("by default, may it %s? %s", async ([question, allowed]) => {
    expect(await may(question)).toBe(allowed);
  });

  test.for([
    { set: "replicas=1", error: "passSecret.git.url" },
    { set: "passSecret.enabled=false", error: "set passSecret.enabled or computeFirewall.enabled" },
    { set: "passSecret.git.url=file:///store,serviceAccount.create=false", error: "set serviceAccount.name" },
    {
      set: "passSecret.enabled=false,computeFirewall.enabled=true",
      error: "set computeFirewall.allowedProjects",
    },
  ])("says what is missing: $error", ({ set, error }) => {
    expect(helm(cluster, ["template", CHART, "--set", set]).stderr).toContain(error);
  });

  const render = (values) => helm(cluster, ["template", CHART, "--values", "-"], JSON.stringify(values));

  test.for([
    [{ enabled: "false" }, /schema.*enabled/s],
    [{ enabled: true, allowedProject: { net: ["host"] } }, /schema.*allowedProject/s],
    [{ enabled: true, allowedProjects: { net: [] } }, /schema.*net/s],
    [{ enabled: true, allowedProjects: { net: null } }, /schema.*net/s],
    [{ enabled: true, allowedProjects: { net: "host" } }, /schema.*net/s],
  ])("refuses a firewall setting that would not do what it says: %j", ([computeFirewall, fault]) => {
    expect(render({ ...PASS_SECRET, computeFirewall }).stderr).toMatch(fault);
  });

  test("takes values that are left empty, and protects the Google key from PassSecrets", () => {
    const empty = { podLabels: null, extraEnv: null, extraVolumes: null, extraVolumeMounts: null };
    const { stdout, stderr } = render({
      ...empty,
      passSecret: { ...PASS_SECRET.passSecret, protectedSecrets: null },
      computeFirewall: { ...FIREWALL.computeFirewall, credentialsSecretName: "google" },
    });
    expect(stderr).toBe("");
    expect(stdout).toMatch(/PASS_PROTECTED_SECRETS\s+value: google,fleetward-gpg\n/);
    expect(cluster.kubectl(["apply", "--dry-run=server", "-f", "-"], stdout).status).toBe(0);
  });

  test("with only the firewall controller, it has no access to Secrets", async () => {
    const { pod } = installChart(cluster, { ...FIREWALL, nodeSelector: { pool: "system" } });
    expect(pod.containers[0].args).toContain("--controllers=compute-firewall");
    expect(pod.containers[0].env).toContainEqual({ name: "FLEETWARD_ALLOWED_PROJECTS", value: "*=*" });
    expect(await may("list apps/statefulsets cnrm-system")).toBe(false);
    expect(await may("list coordination.k8s.io/leases")).toBe(false);
    expect(pod.nodeSelector).toEqual({ pool: "system" });
    expect(await may("list compute.cnrm.cloud.google.com/computefirewalls")).toBe(true);
    for (const verb of ["get", "list", "create", "patch"])
      expect(await may(`${verb} /secrets fleetward`)).toBe(false);
  });

  test("the CRDs survive a disabled controller and an uninstall, and a new install takes them back", () => {
    const names = JSON.parse(fleetward(["crds", "-o", "json"], { cwd: CHART }).stdout).map(
      ({ metadata }) => metadata.name,
    );
    expect(helm(cluster, ["uninstall", "fleetward", "--namespace", "fleetward"]).status).toBe(0);
    expect(cluster.kubectl(["get", "clusterroles,clusterrolebindings", "-o", "name"]).stdout).not.toContain(
      "fleetward",
    );
    const { items } = JSON.parse(cluster.kubectl(["get", "crds", "-o", "json"]).stdout);
    const live = items
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ metadata }) => metadata.name);
    expect(new Set(live)).toEqual(new Set(names));
    const { pod } = installChart(cluster, { ...PASS_SECRET, computeFirewall: FIREWALL.computeFirewall });
    expect(pod.containers[0].args).toContain("--controllers=pass-secret,compute-firewall");
  });
});
