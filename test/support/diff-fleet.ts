import { expect, test } from "vitest";
import { binding, diffFiles, documents, firewall, role, rule, summary, withEdits } from "./diff.ts";

export const [CONFIG, GENERATOR, CARRIED, TEAM] = [
  "fleetward.yaml",
  "hub/generator.yaml",
  "hub/audit.yaml",
  "shop/team.yaml",
];
export const AUDIT_ROLE = role("audit", [rule(["get", "list"], ["pods"])]);
export const AUDIT_BINDING = binding("audit", "audit", ["auditors", "interns"]);
export const configMap = (data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "banner", namespace: "shop" },
  data,
});
export const sshFrom = (...sourceRanges) =>
  firewall("ssh", { sourceRanges, allow: [{ protocol: "tcp", ports: ["22"] }] });

export const FLEET = {
  [CONFIG]: `clusters:
  hub: {}
  east: {tier: gold}
  lab: {tier: trial}
sources:
  - {path: hub, to: hub}
  - {path: shop, to: {tier: gold}}
`,
  [GENERATOR]: `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: fleet}
policyDefaults:
  namespace: gov
  remediationAction: enforce
  complianceType: musthave
  pruneObjectBehavior: None
  placement:
    labelSelector:
      tier: trial
policies:
  - name: audit
    manifests: [{path: audit.yaml}]
`,
  [CARRIED]: documents(AUDIT_ROLE, AUDIT_BINDING),
  [TEAM]: documents(binding("sellers", "view", ["sellers"], "shop")),
  "shop/login.yaml": documents({
    apiVersion: "secrets.premiscale.com/v1alpha1",
    kind: "PassSecret",
    metadata: { name: "login", namespace: "vault" },
    spec: {
      encryptedData: { password: "shop/login" },
      managedSecret: { metadata: { name: "login", namespace: "shop" } },
    },
  }),
};

export const carrying = (...objects) => [CARRIED, documents(...objects)];
export const adding = (...objects) => ["shop/more.yaml", documents(...objects)];
export const MOVE = [GENERATOR, "tier: trial", "tier: gold"];
export const PRUNE = [GENERATOR, "None", "DeleteIfCreated"];
export const EXACT = [GENERATOR, "musthave", "mustonlyhave"];
export const INFORM = [GENERATOR, "enforce", "inform"];
export const NO_INTERNS = carrying(AUDIT_ROLE, binding("audit", "audit", ["auditors"]));
export const both = (effect, ...clusters) =>
  ["auditors", "interns"].map((name) => ["access", effect, `Group/${name}`, ...clusters].join(" "));
export const ARRIVES = [...both("gained", "east"), "policy gained gov/audit east"];
export const STAYS = [...both("retained", "lab"), "policy retained gov/audit lab"];
export const GOES = [...both("lost", "lab"), "policy lost gov/audit lab"];
export const robot = (namespace) => ({ kind: "ServiceAccount", name: "robot", namespace });
export const VIEW_LABEL = { "rbac.authorization.k8s.io/aggregate-to-view": "true" };
export const users = (...entries) => [
  "shop/users.yaml",
  documents({
    apiVersion: "fleetward.dev/v1alpha1",
    kind: "Access",
    metadata: { name: "users" },
    spec: { users: entries },
  }),
];
export const raw = (text) => [CARRIED, `object-templates-raw: |\n  ${text}\n`];

/** `given` edits both sides, and `edits` the head. */
export async function compare({ given = [], edits }, options = {}) {
  const base = withEdits(FLEET, given);
  return diffFiles(base, withEdits(base, edits), options);
}

export function expectEach(cases) {
  test.for(cases)("$name", async (each) => {
    const result = await compare(each);
    expect(summary(result)).toEqual(each.gives.toSorted());
    expect(result.changes.filter(({ effect, hint }) => effect === "retained" && !hint)).toEqual([]);
    const elsewhere = result.changes.filter(({ file, line }) => each.at && `${file}:${line}` !== each.at);
    expect(elsewhere).toEqual([]);
  });
}
