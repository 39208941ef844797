// The schema rules must refuse nothing that a real API server takes, and catch these refusals of its.
import { afterAll, beforeAll, expect, test } from "vitest";
import { findingsIn } from "./support/check.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { describeWith } from "./support/programs.ts";

const object = (apiVersion, kind, fields, name = "a") =>
  `{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {name: "${name}"}, ${fields}}`;
const pod = (fields) =>
  object(
    "v1",
    "Pod",
    `spec: {automountServiceAccountToken: false, containers: [{name: a, image: a, ${fields}}]}`,
  );
const RBAC = "rbac.authorization.k8s.io/v1";
const ingress = (rule) =>
  object("networking.k8s.io/v1", "NetworkPolicy", `spec: {podSelector: {}, ingress: [{${rule}}]}`);
const podSecurity = (label) =>
  `{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {pod-security.kubernetes.io/${label}}}}`;
const deployment = (label) =>
  object(
    "apps/v1",
    "Deployment",
    `spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {${label}}}, spec: {containers: [{name: a, image: a}]}}}`,
  );

const TAKEN = [
  ingress('from: [{ipBlock: {cidr: "2001:db8::/32"}}], ports: [{port: http}, {port: 80, endPort: 90}]'),
  podSecurity("enforce-version: v1.30"),
  deployment("app: a"),
  pod("resources: {limits: {cpu: 0.5, memory: 1e9}}"),
  pod('imagePullPolicy: "", env: null'),
  pod("livenessProbe: {httpGet: {port: http, httpHeaders: [{name: Accept}]}}"),
  object(RBAC, "ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: view}", "Team:A b"),
  object("scheduling.k8s.io/v1", "PriorityClass", "description: a"),
  object("storage.k8s.io/v1", "CSIDriver", ""),
  object("v1", "LimitRange", "spec: {}"),
  object("v1", "Secret", 'data: {a: "YWJj\\nZA==", b: ""}'),
  object("policy/v1", "PodDisruptionBudget", "spec: {maxUnavailable: 10%}", "Any_Name"),
];

const REFUSED = [
  ingress("from: [{ipBlock: {cidr: 10.0.0.0/33}}]"),
  ingress("from: [{podSelector: {matchExpressions: [{key: a, operator: In}]}}]"),
  ingress('ports: [{port: "80"}]'),
  ingress("ports: [{port: 90, endPort: 80}]"),
  podSecurity("enforce: Restricted"),
  podSecurity('warn-version: "1.30"'),
  deployment("app: b"),
  pod("resources: {limits: {memory: 1GB}}"),
  pod("imagePullPolicy: never"),
  pod("env: [{name: A, value: 1}]"),
  pod("ports: [{name: http}]"),
  pod('ports: [{containerPort: "80"}]'),
  pod("Args: [a]"),
  object(RBAC, "ClusterRole", "rules: [{apiGroups: [a], resources: [b]}]"),
  object(RBAC, "ClusterRole", "rules: []", "a/b"),
  object("v1", "Secret", "data: {a: YWJjZA}"),
  object("v1", "Namespace", "", "a.b"),
  object("storage.k8s.io/v1", "CSIDriver", "", "Example.com"),
  object(
    "networking.k8s.io/v1",
    "NetworkPolicy",
    "spec: {podSelector: {matchExpressions: [{key: a, operator: exists}]}}",
  ),
];

describeWith(CLUSTER_PROGRAMS, "schemas against an API server", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster();
    cluster.kubectl(["create", "serviceaccount", "default"]);
  });
  afterAll(() => cluster?.stop());

  test.for([...TAKEN, ...REFUSED])("%s", async (text) => {
    const { status } = cluster.kubectl(["create", "--dry-run=server", "-f", "-"], `---\n${text}`);
    const findings = await findingsIn({ "a.yaml": text }, /^schema\//);
    const isRefused = REFUSED.includes(text);
    expect({ server: status !== 0, check: findings.length > 0 }).toEqual({
      server: isRefused,
      check: isRefused,
    });
  });
});
