import { dump } from "js-yaml";
import { diff } from "../../src/index.ts";
import { edited } from "./check.ts";
import { folder } from "./folder.ts";

const RBAC = "rbac.authorization.k8s.io";

export const documents = (...objects) =>
  objects.map((object) => dump(object, { noRefs: true, flowLevel: 2, skipInvalid: true })).join("---\n");

export const rule = (verbs, resources, group = "") => ({ apiGroups: [group], resources, verbs });

export const role = (name, rules, namespace?, labels?) => ({
  apiVersion: `${RBAC}/v1`,
  kind: namespace ? "Role" : "ClusterRole",
  metadata: { name, namespace, labels },
  rules,
});

/** A subject is a group's name, or an object. */
export const binding = (name, clusterRole, subjects, namespace?) => ({
  apiVersion: `${RBAC}/v1`,
  kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
  metadata: { name, namespace },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: clusterRole },
  subjects: subjects.map((subject) =>
    typeof subject === "string" ? { kind: "Group", name: subject } : subject,
  ),
});

export const firewall = (name, spec) => ({
  apiVersion: "compute.cnrm.cloud.google.com/v1beta1",
  kind: "ComputeFirewall",
  metadata: { name, namespace: "edge" },
  spec: { networkRef: { external: "projects/edge/global/networks/vpc" }, ...spec },
});

/** Applies `[file, from, to]` replacements. `[file, text]` sets a whole file, and `[file]` removes one. */
export const withEdits = (files, edits) =>
  edits.reduce((all, [file, ...rest]) => {
    if (rest.length === 2) return edited(all, file, rest[0], rest[1]);
    const { [file]: _gone, ...others } = all;
    return rest.length === 1 ? { ...others, [file]: rest[0] } : others;
  }, files);

/** Compares two folders, `old` and `new`, in this process. */
export function diffFiles(base, head, options = {}) {
  const under = (name, files) => Object.entries(files).map(([file, content]) => [`${name}/${file}`, content]);
  const cwd = folder(Object.fromEntries([...under("old", base), ...under("new", head)]));
  return diff({ cwd, base: "old", head: "new", ...options });
}

/** `AREA EFFECT SUBJECT CLUSTER…` for each change, sorted. */
export const summary = ({ changes }) =>
  changes
    .map(({ area, effect, subject, clusters }) => [area, effect, subject, ...clusters].join(" "))
    .toSorted();
