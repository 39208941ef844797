import type { AccessBinding, AccessSubject, User, Word } from "../../apis/rbac/access-model.ts";
import { causedBy, type Sourced } from "../../core/origin.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { listAt } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { fieldOf, isFilled } from "./fields.ts";
import { limitsTo, type VariableReader, type VariableShape } from "./variable-reader.ts";

const TYPES = ["role_binding", "cluster_role_binding"];
const BINDING: VariableShape = {
  noun: "a binding",
  keys: ["type", "prefix", "namespaces", "roles", "cluster_roles", "sa", "users", "groups"],
  advice: new Map([["sa_list", 'did you mean "sa"? The module documents sa_list here, but reads only sa']]),
};
const USER: VariableShape = { noun: "a user", keys: ["name", "group"] };
export const ACCOUNT_SHAPE: VariableShape = { noun: "a service account", keys: ["name", "namespace"] };

/** The module has no list of users: each distinct name and group in a binding declares one. */
export function readBindings(
  reader: VariableReader,
  variables: Sourced,
): { bindings: AccessBinding[]; users: User[] } {
  const defaults = reader.object(variables, "default_bindings", BINDING);
  const shape: VariableShape = { ...BINDING, narrows: (key, own) => narrowsBinding(key, own, defaults) };
  const users = new Map<string, User>();
  const bindings = reader.objects(variables, "bindings", shape).flatMap((own) => {
    const type = validate(reader, own);
    const entry = defaults ? withDefaults(own, defaults) : own;
    const named = reader.objects(entry, "users", USER).flatMap((user) => readUser(reader, user));
    for (const user of named) {
      const key = JSON.stringify([user.name, user.groups]);
      if (!users.has(key)) users.set(key, user);
    }
    const binding = readBinding(reader, entry, named, type !== "cluster_role_binding");
    if (type === "cluster_role_binding") checkIgnoredKeys(reader, own);
    return type === undefined ? [] : [binding];
  });
  warnOfSplitUsers(reader, users.values());
  return { bindings, users: [...users.values()] };
}

function narrowsBinding(key: string, own: Sourced, defaults: Sourced | undefined): boolean {
  if (limitsTo("resource_names", key, own)) return true;
  if (own.object.type === "cluster_role_binding" && limitsTo("namespaces", key, own)) return true;
  // In place of a misspelt list, even an empty one, the binding gets the default's.
  const meant = key === "sa_list" ? "sa" : closest(key, BINDING.keys);
  if (!defaults || meant === undefined || Object.hasOwn(own.object, meant)) return false;
  return listAt(defaults.object, meant).length > 0;
}

/** The module's validations, which see a binding without its defaults. Gives the type, if it is valid. */
function validate(reader: VariableReader, own: Sourced): string | undefined {
  const require = (noun: string, ...keys: string[]): void =>
    reader.require(
      own,
      noun,
      keys,
      `set ${keys.join(" or ")} in the binding itself, not by default_bindings`,
    );
  reader.require(own, BINDING.noun, ["type"], `set type to ${TYPES.join(" or ")}`);
  require(BINDING.noun, "sa", "users", "groups");
  const type = reader.word(own, "type");
  if (type?.object === "cluster_role_binding") require("a cluster_role_binding", "cluster_roles");
  else require(BINDING.noun, "roles", "cluster_roles");
  if (type?.object === "role_binding") require("a role_binding", "namespaces");
  if (!type?.object) return undefined;
  if (TYPES.includes(type.object)) return type.object;
  reader.error(type, {
    rule: "access/wrong-value",
    message: `${JSON.stringify(type.object)} is not a type of binding`,
    hint: didYouMean(type.object, TYPES, `use ${TYPES.join(" or ")}`),
  });
  return undefined;
}

/** A shallow merge, in which a key that comes from the defaults points at them. */
function withDefaults(own: Sourced, defaults: Sourced): Sourced {
  const holds = ({ object }: Sourced, key: unknown): boolean => Object.hasOwn(object, String(key));
  return {
    object: { ...defaults.object, ...own.object },
    origin: (path) => (!holds(own, path[0]) && holds(defaults, path[0]) ? defaults : own).origin(path),
  };
}

function readBinding(
  reader: VariableReader,
  entry: Sourced,
  users: User[],
  namespaced: boolean,
): AccessBinding {
  const prefix = reader.word(entry, "prefix") ?? { object: "", origin: causedBy(entry.origin) };
  if (!isFilled(entry, "prefix")) {
    reader.warn(entry, {
      rule: "access/missing-prefix",
      message: "a binding has no prefix, so its objects are named after the role and a bare hyphen",
      hint: "add a prefix, such as the team's name; this renames the objects",
    });
  }
  const roles = namespaced ? reader.words(entry, "roles") : [];
  return {
    scope: namespaced ? { namespaces: reader.words(entry, "namespaces") } : undefined,
    naming: { exact: false, text: prefix },
    roles: [
      ...roles.map((name) => ({ kind: "Role" as const, name })),
      ...reader.words(entry, "cluster_roles").map((name) => ({ kind: "ClusterRole" as const, name })),
    ],
    subjects: [
      ...reader.objects(entry, "sa", ACCOUNT_SHAPE).flatMap((account) => accountSubject(reader, account)),
      ...users.map(({ name, origin }) => ({ object: { apiGroup: RBAC_GROUP, kind: "User", name }, origin })),
      ...reader.words(entry, "groups").map(({ object: name, origin }) => ({
        object: { apiGroup: RBAC_GROUP, kind: "Group", name },
        origin: causedBy(origin),
      })),
    ],
    metadata: [],
    origin: entry.origin,
  };
}

function checkIgnoredKeys(reader: VariableReader, own: Sourced): void {
  if (isFilled(own, "namespaces")) {
    reader.error(fieldOf(own, "namespaces"), {
      rule: "access/cluster-wide",
      message: "a cluster_role_binding ignores namespaces: this grant holds in every namespace",
      hint: 'set type = "role_binding" to keep it to these namespaces, or remove namespaces',
    });
  }
  if (isFilled(own, "roles")) {
    reader.warn(fieldOf(own, "roles"), {
      rule: "access/ignored-roles",
      message: "a cluster_role_binding ignores roles: they are not granted",
      hint: 'move them to a binding with type = "role_binding", or remove roles',
    });
  }
}

export function readAccount(reader: VariableReader, entry: Sourced): { name: Word; namespace: Word }[] {
  for (const key of ACCOUNT_SHAPE.keys) reader.require(entry, ACCOUNT_SHAPE.noun, [key]);
  const [name, namespace] = [reader.word(entry, "name"), reader.word(entry, "namespace")];
  return name?.object && namespace?.object ? [{ name, namespace }] : [];
}

function accountSubject(reader: VariableReader, entry: Sourced): AccessSubject[] {
  return readAccount(reader, entry).map(({ name, namespace }) => ({
    object: { kind: "ServiceAccount", name: name.object, namespace: namespace.object },
    origin: entry.origin,
  }));
}

/** The module fails on a user with no group, though a certificate needs none. */
function readUser(reader: VariableReader, entry: Sourced): User[] {
  reader.require(entry, USER.noun, ["name"]);
  const [name, group] = [reader.word(entry, "name")?.object, reader.word(entry, "group")?.object];
  if (!name) return [];
  const groups = group ? [group] : [];
  return [{ id: [name, ...groups].join("-"), name, groups, certificate: true, origin: entry.origin }];
}

function warnOfSplitUsers(reader: VariableReader, users: Iterable<User>): void {
  const firstIds = new Map<string, string>();
  for (const { id, name, origin } of users) {
    const first = firstIds.get(name) ?? id;
    firstIds.set(name, first);
    if (first === id) continue;
    reader.warn(
      { object: name, origin },
      {
        rule: "access/split-user",
        message: `user ${JSON.stringify(name)} has two groups, and so two certificates: ${first} and ${id}`,
        hint: "use one group throughout, or an Access file, where one certificate holds several groups",
      },
    );
  }
}
