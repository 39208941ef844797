import {
  tokenSecretName,
  type AccessBinding,
  type AccessEntry,
  type AccessRole,
  type AccessScope,
  type AccessSubject,
  type ReadAccess,
  type ServiceAccount,
  type User,
  type Word,
} from "../../apis/rbac/access-model.ts";
import { wrapping, type Sourced } from "../../core/origin.ts";
import { findMismatches, mismatchFinding } from "../../core/shape.ts";
import { stringAt, type Value } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { fieldOf, holdsMap, holdsString, itemsAt } from "./fields.ts";
import { checkCombinations, isSoundSelector } from "./kind-checks.ts";
import { accessSchema } from "./schema.ts";

/** Reads an `Access` object. What does not fit the schema is reported and passed over. */
export function readAccess(access: Sourced): ReadAccess {
  const mismatches = findMismatches(accessSchema, access.object);
  const common = fieldOf(access, "metadata");
  const entries = (key: string): Sourced[] => itemsAt(fieldOf(access, "spec"), key).filter(holdsMap);
  return {
    model: {
      form: "Access",
      roles: [
        ...entries("roles").flatMap((entry) => readRole(entry, common, readScope(entry, common))),
        ...entries("clusterRoles").flatMap((entry) => readRole(entry, common)),
      ],
      serviceAccounts: entries("serviceAccounts").flatMap((entry) => readServiceAccount(entry, common)),
      users: entries("users").flatMap(readUser),
      bindings: [
        ...entries("roleBindings").flatMap((entry) => readBinding(entry, common, readScope(entry, common))),
        ...entries("clusterRoleBindings").flatMap((entry) => readBinding(entry, common)),
      ],
      kubeconfig: {},
    },
    findings: [
      ...mismatches.map((mismatch) => mismatchFinding(mismatch, access.origin, "access")),
      ...checkCombinations(access),
    ],
  };
}

/** The Access's own `metadata`, which its entries inherit. */
type Common = Sourced<Value>;

function nameAt(entry: Sourced<Value>, key: string): Word | undefined {
  const field = fieldOf(entry, key);
  return holdsString(field) && field.object !== "" ? field : undefined;
}

function namespaceOf(entry: Sourced, common: Common): Word | undefined {
  return nameAt(entry, "namespace") ?? nameAt(common, "namespace");
}

function readEntry(entry: Sourced, common: Common): AccessEntry {
  return { origin: entry.origin, metadata: [common, entry].filter(holdsMap) };
}

function readScope(entry: Sourced, common: Common): AccessScope {
  const namespaces = itemsAt(entry, "namespaces").filter(holdsString);
  const selector = fieldOf(entry, "namespaceSelector");
  if (isSoundSelector(selector)) return { namespaces, selector };
  const inherited = namespaces.length === 0 && selector.object === null && nameAt(common, "namespace");
  return { namespaces: inherited ? [inherited] : namespaces };
}

function readRole(entry: Sourced, common: Common, scope?: AccessScope): AccessRole[] {
  const name = nameAt(entry, "name");
  if (!name) return [];
  const rules = itemsAt(entry, "rules").filter(holdsMap);
  const [aggregationRule] = [fieldOf(entry, "aggregationRule")].filter(holdsMap);
  return [{ ...readEntry(entry, common), name, scope, rules, aggregationRule }];
}

function readServiceAccount(entry: Sourced, common: Common): ServiceAccount[] {
  const [name, namespace] = [nameAt(entry, "name"), namespaceOf(entry, common)];
  if (!name || !namespace) return [];
  const { automountServiceAccountToken: automount, longLivedToken } = entry.object;
  return [
    {
      ...readEntry(entry, common),
      name,
      namespace,
      automountServiceAccountToken: typeof automount === "boolean" ? automount : undefined,
      tokenSecret: longLivedToken === true ? tokenSecretName(name.object) : undefined,
    },
  ];
}

function readUser(entry: Sourced): User[] {
  const name = stringAt(entry.object, "name");
  if (!name) return [];
  const groups = itemsAt(entry, "groups")
    .filter(holdsString)
    .map((group) => group.object);
  return [
    { id: name, name, groups, certificate: entry.object["certificate"] === true, origin: entry.origin },
  ];
}

function readBinding(entry: Sourced, common: Common, scope?: AccessScope): AccessBinding[] {
  const names = (key: string): Word[] => itemsAt(entry, key).filter(holdsString);
  const roles = [
    ...(scope ? names("roles") : []).map((name) => ({ kind: "Role" as const, name })),
    ...names("clusterRoles").map((name) => ({ kind: "ClusterRole" as const, name })),
  ];
  const name = nameAt(entry, "name");
  const text = name ?? nameAt(entry, "nameSuffix");
  if (!text) return [];
  // One name for several roles is reported as such, and must not come up again as a collision.
  const naming = { exact: name !== undefined && roles.length === 1, text };
  const subjects = itemsAt(entry, "subjects")
    .filter(holdsMap)
    .flatMap((subject) => readSubject(subject, common));
  return [{ ...readEntry(entry, common), scope, naming, roles, subjects }];
}

function readSubject(subject: Sourced, common: Common): AccessSubject[] {
  const [kind, name] = [stringAt(subject.object, "kind"), stringAt(subject.object, "name")];
  if (!kind || !name) return [];
  if (kind !== "ServiceAccount")
    return [{ object: { apiGroup: RBAC_GROUP, kind, name }, origin: subject.origin }];
  const namespace = namespaceOf(subject, common);
  if (!namespace) return [];
  const origin = wrapping(subject.origin, () => [[["namespace"], namespace.origin]]);
  return [{ object: { kind, name, namespace: namespace.object }, origin }];
}
