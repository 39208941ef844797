import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject, ROOT } from "../scripts/project.mjs";
import { CLUSTER_PROGRAMS, startCluster, type Cluster } from "../test/support/cluster.ts";
import { fleetward } from "../test/support/commands.ts";
import { describeWith } from "../test/support/programs.ts";

describeWith(CLUSTER_PROGRAMS, "an API server with the CRDs of Open Cluster Management", () => {
  let hub: Cluster;
  let objects;

  function succeed(args: string[], input?: string) {
    const { status, stdout, stderr } = hub.kubectl(args, input);
    if (status !== 0) throw new Error(`kubectl ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  const STRICT_APPLY = ["apply", "--server-side", "--validate=strict", "--output=name", "--filename=-"];
  const build = (...flags: string[]) =>
    fleetward(["build", "examples/fleet", ...flags], { cwd: ROOT }).stdout;

  beforeAll(async () => {
    objects = JSON.parse(build("-o", "json"));
    hub = await startCluster();
    succeed(["create", "--filename", inProject("../shared/corpus/ocm-crds")]);
    succeed(["create", "--filename=-"], fleetward(["crds"], { cwd: ROOT }).stdout);
    succeed(["wait", "--for=condition=Established", "--timeout=120s", "crd", "--all"]);
    for (const name of new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))) {
      succeed(STRICT_APPLY, JSON.stringify({ apiVersion: "v1", kind: "Namespace", metadata: { name } }));
    }
  });
  afterAll(() => hub?.stop());

  const policies = () => objects.filter(({ kind }) => kind === "Policy");

  test("accepts every object of the example", () => {
    expect(policies()).not.toEqual([]);
    expect(succeed(STRICT_APPLY, build()).trim().split("\n")).toHaveLength(objects.length);
  });

  // A Policy's schema leaves its templates open, so they are only validated once a cluster unwraps them.
  test("accepts the configuration and operator policies inside its policies", () => {
    const items = policies()
      .flatMap(({ spec }) => spec["policy-templates"].map(({ objectDefinition }) => objectDefinition))
      .filter(({ kind }) => kind === "ConfigurationPolicy" || kind === "OperatorPolicy");
    expect(items).not.toEqual([]);
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    const accepted = succeed([...STRICT_APPLY, "--dry-run=server"], list);
    expect(accepted.trim().split("\n")).toHaveLength(items.length);
  });

  test("refuses a field that the CRD lacks", () => {
    const [policy] = policies();
    const planted = JSON.stringify({ ...policy, spec: { ...policy.spec, misspelt: true } });
    expect(() => succeed(STRICT_APPLY, planted)).toThrow(/misspelt/);
  });
});
