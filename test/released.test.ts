import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { fleetward } from "./support/commands.ts";
import { contentsOf } from "./support/folder.ts";
import { namesOf, openRelease, placesOf } from "./support/released.ts";

describe("what 0.1.0 read or wrote", () => {
  const ORIGINAL = inProject("test/fixtures/released/0.1.0");
  const open = () => openRelease(ORIGINAL);

  const EVERYWHERE = [
    "ClusterRole//scanner",
    "ClusterRoleBinding//scanner",
    "ComputeFirewall/default/remote-help",
  ];
  const ACCESS = ["installers", "rescue", "visitors"].map((name) => `ClusterRoleBinding//${name}`);
  const POLICIES = ["address", "currency", "no-demo", "no-widget", "pin"].map(
    (name) => `Policy/default/${name}`,
  );

  test.for([
    { cluster: "hub", own: [...POLICIES, "Placement/default/sites", "PlacementBinding/default/sites"] },
    {
      cluster: "shop-1",
      own: [...ACCESS, "ConfigMap/default/quota"],
      data: { pods: "50", tills: "north,south", owner: "RETAIL" },
    },
    { cluster: "shop-2", own: ACCESS },
    {
      cluster: "depot",
      own: ["ConfigMap/default/depot-quota"],
      data: { pods: "5", tills: "", owner: "logistics" },
    },
  ])("fleetward.yaml sends the same to $cluster", ({ cluster, own, data }) => {
    // One policy has a template that only the hub can fill in.
    const objects = open().json(["build", "--cluster", cluster, "--allow-partial"]);
    expect(namesOf(objects)).toEqual([...EVERYWHERE, ...own].toSorted());
    expect(objects.find(({ kind }) => kind === "ConfigMap")?.data).toEqual(data);
  });

  test("exported clusters keep their labels", () => {
    const { json } = open();
    const sent = (cluster) => namesOf(json(["build", "../exported", "--cluster", cluster]));
    expect([sent("shop-1"), sent("depot")]).toEqual([["ConfigMap/default/sign"], []]);
  });

  test("a context stands for its cluster", () => {
    const { clusters } = open().json(["audit", "--context", "shop-1-admin"]);
    expect(clusters.map(({ name }) => name)).toEqual(["shop-1"]);
  });

  test("the waivers and the baseline accept the same findings", () => {
    const { findings, waived, baselined, summary } = open().json(["check", "--baseline", "baseline.json"]);
    expect(placesOf(waived)).toEqual([
      "rbac/cluster-admin access/bindings.yaml:7",
      "rbac/wildcard third-party/scanner.yaml:5",
    ]);
    expect(placesOf(baselined)).toEqual([
      "firewall/open-ssh third-party/firewall.yaml:6",
      "policy/templated policies/policies.yaml:21",
      "rbac/cluster-admin access/bindings.yaml:14",
      "rbac/escalation-path third-party/scanner.yaml:5",
      "rbac/public-grant access/bindings.yaml:21",
      "rbac/workload-creation third-party/scanner.yaml:5",
    ]);
    expect(summary.unusedBaselineEntries).toBe(0);
    // Later rules may find more in the sources, but the file itself has no fault but its lapsed waiver.
    expect(placesOf(findings.filter(({ file }) => file === "fleetward.yaml"))).toEqual([
      "waiver/expired fleetward.yaml:25",
    ]);
  });

  test("the baseline can be written again", () => {
    const cwd = join(open().top, "fleet");
    fleetward(["check", "access", "--write-baseline", "baseline.json"], { cwd });
    const { findings } = JSON.parse(readFileSync(join(cwd, "baseline.json"), "utf8"));
    expect(new Set(findings.flatMap(({ roots }) => roots))).toEqual(new Set(["access"]));
  });

  test("the snapshots give the same verdicts, and stay as they are", () => {
    const { audit, top } = open();
    const [YES, NO, UNKNOWN] = ["Compliant", "NonCompliant", "Unknown"];
    const verdicts = (currency, pin) => ({
      // Only the saved dry run settles `address`, and only the saved digest `pin`.
      "shop-1": { currency, pin, address: YES, "no-demo": NO, "no-widget": NO },
      "shop-2": { currency, pin: UNKNOWN, address: UNKNOWN, "no-demo": NO, "no-widget": NO },
      depot: { currency: UNKNOWN, pin: UNKNOWN, address: UNKNOWN, "no-demo": UNKNOWN, "no-widget": UNKNOWN },
    });
    expect(audit(["--hub", "hub"], "1".repeat(32))).toEqual(verdicts(YES, YES));
    expect(audit()).toEqual(verdicts(UNKNOWN, UNKNOWN));
    expect(contentsOf(top)).toEqual(contentsOf(ORIGINAL));
  });

  test("a snapshot still answers who has access", () => {
    const cwd = open().top;
    const can = (resource) =>
      fleetward(["can-i", "list", resource, "-A", "--as", "stocktaker", "--snapshot", "snapshots/shop-1"], {
        cwd,
      }).status;
    expect([can("configmaps"), can("secrets")]).toEqual([0, 1]);
  });
});
