// The RBAC of a cluster shared by many teams, about thirteen objects to a namespace.
import { dump } from "js-yaml";
import { writeFiles } from "./files.mjs";

const RBAC = "rbac.authorization.k8s.io";
const READ = ["get", "list", "watch"];
const SERVICES = ["front", "queue", "store", "report"];
const FLAW_EVERY = 9;

const rule = (verbs, resources, group = "", resourceNames) => ({
  apiGroups: [group],
  resources,
  verbs,
  resourceNames,
});
const account = (namespace, name) => ({ kind: "ServiceAccount", namespace, name });
const person = (kind, name) => ({ apiGroup: RBAC, kind, name });
const core = (kind, name, namespace) => ({ apiVersion: "v1", kind, metadata: { name, namespace } });

function rbac(kind, name, namespace, fields) {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: namespace ? kind : `Cluster${kind}`,
    metadata: { name, namespace },
    ...fields,
  };
}

function bind(namespace, name, [kind, role], subject) {
  return rbac("RoleBinding", name, namespace, {
    roleRef: { apiGroup: RBAC, kind, name: role },
    subjects: [subject],
  });
}

function give(namespace, name, subject, rules) {
  return [rbac("Role", name, namespace, { rules }), bind(namespace, name, ["Role", name], subject)];
}

/** By the rule that must report them. */
const FLAWS = {
  "rbac/wildcard": (ns) => give(ns, "old", account(ns, "release"), [rule(["*"], ["*"], "*")]),
  "rbac/redundant-rule": (ns) =>
    give(ns, "twice", account(ns, "release"), [rule(READ, ["pods"]), rule(["get"], ["pods"])]),
  "rbac/missing-role": (ns) => [bind(ns, "left-over", ["Role", "removed"], account(ns, "release"))],
  "rbac/default-account": (ns) => give(ns, "hotfix", account(ns, "default"), [rule(READ, ["secrets"])]),
  "rbac/escalation-path": (ns) => [
    core("ServiceAccount", "setup", ns),
    bind(undefined, `${ns}-setup`, ["ClusterRole", "cluster-admin"], account(ns, "setup")),
  ],
  "rbac/token-request": (ns, neighbour) =>
    give(ns, "handover", account(neighbour, "release"), [
      rule(["create"], ["serviceaccounts/token"], "", ["release"]),
    ]),
  "rbac/unknown-verb": (ns) => give(ns, "slip", account(ns, "release"), [rule(["get", "wacth"], ["pods"])]),
};

function service(ns, name, size) {
  const rules = [
    rule(READ, ["configmaps", "endpoints"]),
    rule(["get"], ["secrets"], "", [`${name}-login`]),
    rule(["get", "update"], ["leases"], "coordination.k8s.io", [name]),
    rule(["create"], ["events"]),
    rule(READ, ["cronjobs"], "batch"),
  ];
  return [core("ServiceAccount", name, ns), ...give(ns, name, account(ns, name), rules.slice(0, size))];
}

function tenant(ns, index) {
  const team = `team-${Math.floor(index / 3)}`;
  const debugging = [rule(READ, ["pods", "pods/log"]), rule(["create"], ["pods/exec"])];
  return [
    core("Namespace", ns),
    core("ServiceAccount", "release", ns),
    bind(ns, "release", ["ClusterRole", "releaser"], account(ns, "release")),
    bind(ns, "leads", ["ClusterRole", "admin"], person("Group", `${team}-leads`)),
    bind(ns, "members", ["ClusterRole", index % 3 ? "edit" : "view"], person("Group", team)),
    ...SERVICES.slice(0, 1 + (index % 4)).flatMap((name, i) => service(ns, name, 2 + ((index + i) % 4))),
    ...(index % 10 < 3 ? give(ns, "debug", person("User", `support-${index % 397}`), debugging) : []),
  ];
}

const documents = (objects) =>
  objects.map((object) => dump(object, { noRefs: true, skipInvalid: true })).join("---\n");

/** Writes a file for each namespace, and returns the planted flaws as `{ rule, file }`. */
export function writeTenants(folder, count, prefix = "tenant") {
  const releasing = [rule([...READ, "create", "patch"], ["deployments"], "apps")];
  const files = { "shared.yaml": documents([rbac("Role", "releaser", undefined, { rules: releasing })]) };
  const planted = [];
  for (let index = 0; index < count; index++) {
    const [ns, file] = [`${prefix}-${index}`, `tenants/${prefix}-${index}.yaml`];
    const hasFlaw = index % FLAW_EVERY === 1;
    const flaw = hasFlaw && Object.keys(FLAWS)[planted.length % Object.keys(FLAWS).length];
    files[file] = documents([
      ...tenant(ns, index),
      ...(flaw ? FLAWS[flaw](ns, `${prefix}-${index - 1}`) : []),
    ]);
    if (flaw) planted.push({ rule: flaw, file });
  }
  writeFiles(folder, files);
  return planted;
}
