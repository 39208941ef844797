// Roles and bindings in few words.
import { dump } from "js-yaml";
import type { Placed } from "../../src/model/placed.ts";

export const RBAC = "rbac.authorization.k8s.io";
const apiVersion = `${RBAC}/v1`;
const words = (text: string) => text.split(",");

/** `rule("get,list", "pods,pods/log")`. Groups and names are lists in the same way. */
export const rule = (verbs: string, resources: string, groups = "", names?: string) => ({
  apiGroups: words(groups),
  resources: words(resources),
  verbs: words(verbs),
  ...(names === undefined ? {} : { resourceNames: words(names) }),
});

function metadata(id: string) {
  const [first, second] = id.split("/");
  return second === undefined ? { name: first } : { namespace: first, name: second };
}

/** `web/reader` is a Role, and `reader` a ClusterRole. */
export const role = (id: string, rules?: object[], labels?: object) => ({
  apiVersion,
  kind: id.includes("/") ? "Role" : "ClusterRole",
  metadata: { ...metadata(id), ...(labels && { labels }) },
  ...(rules && { rules }),
});

/** Subjects are spelt as reports spell them: `User/dev`, `ServiceAccount/web/ci`. */
export const binding = (id: string, roleId: string, ...subjects: string[]) => ({
  apiVersion,
  kind: id.includes("/") ? "RoleBinding" : "ClusterRoleBinding",
  metadata: metadata(id),
  roleRef: {
    apiGroup: RBAC,
    kind: roleId.includes("/") ? "Role" : "ClusterRole",
    name: metadata(roleId).name,
  },
  subjects: subjects.map((subject) => {
    const [kind, ...rest] = subject.split("/");
    return { kind, ...metadata(rest.join("/")) };
  }),
});

/** A role and a binding of one name. */
export const grant = (id: string, subject: string, ...rules: object[]) => [
  role(id, rules),
  binding(id, id, subject),
];

export const plain = (kind: string, id: string, fields = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: metadata(id),
  ...fields,
});

/** The "file" of each position names the object and the field. */
export const placed = (objects: Placed["object"][], more = {}): Placed[] =>
  objects.map((object) => ({
    object,
    intent: "applied",
    root: ".",
    origin: (path) => ({ file: [object.kind, object.metadata.name, ...path].join(" "), line: 1, column: 1 }),
    ...more,
  }));

export const yaml = (objects: object[]) =>
  objects.map((object) => dump(object, { noRefs: true, flowLevel: 2, lineWidth: -1 })).join("---\n");
