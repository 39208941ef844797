import type {
  AccessBinding,
  AccessModel,
  AccessSubject,
  RoleReference,
} from "../../apis/rbac/access-model.ts";
import { warningAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { closest } from "../../core/suggest.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { someOf } from "../../core/words.ts";
import { isShipped, USER_FACING_ROLES } from "./shipped.ts";

/** A suggestion compares a name with every known one, so a file full of misses gets only this many. */
const MOST_SUGGESTIONS = 50;

/** The roles, accounts and users that a run declares. */
class Declarations {
  /** Names, by kind and namespace. */
  readonly #names = new Map<string, Set<string>>();
  #suggestions = 0;

  constructor(models: readonly AccessModel[], objects: readonly Sourced[]) {
    for (const name of USER_FACING_ROLES) this.#add("ClusterRole", "", name);
    for (const { object } of objects) {
      const { group, kind, namespace, name } = identityOf(object);
      if (group === RBAC_GROUP || group === "")
        this.#add(kind, kind === "ClusterRole" ? "" : namespace, name);
    }
    for (const model of models) this.#addModel(model);
  }

  has(kind: string, namespace: string, name: string): boolean {
    return isShipped(kind, namespace, name) || (this.#names.get(`${kind}/${namespace}`)?.has(name) ?? false);
  }

  hint(kind: string, namespace: string, name: string, otherwise: string): string {
    const known = this.#suggestions++ < MOST_SUGGESTIONS && this.#names.get(`${kind}/${namespace}`);
    const meant = known && closest(name, known);
    return meant ? `did you mean "${meant}"?` : otherwise;
  }

  #addModel({ roles, serviceAccounts, users }: AccessModel): void {
    for (const { name, scope } of roles) {
      if (!scope) this.#add("ClusterRole", "", name.object);
      for (const namespace of scope?.namespaces ?? []) this.#add("Role", namespace.object, name.object);
    }
    for (const { name, namespace } of serviceAccounts)
      this.#add("ServiceAccount", namespace.object, name.object);
    for (const { name } of users) this.#add("User", "", name);
  }

  #add(kind: string, namespace: string, name: string): void {
    const key = `${kind}/${namespace}`;
    this.#names.set(key, (this.#names.get(key) ?? new Set<string>()).add(name));
  }
}

/** Warns of what bindings name and nothing declares. Whoever creates it later decides what is granted. */
export function checkMentions(models: readonly AccessModel[], objects: readonly Sourced[]): Finding[] {
  const declared = new Declarations(models, objects);
  return models.flatMap((model) => checkModel(model, declared));
}

function checkModel(model: AccessModel, declared: Declarations): Finding[] {
  const clusterRolesKey = model.form === "variables" ? "cluster_roles" : "clusterRoles";
  // A file that lists no users leaves them all to an identity provider.
  const kinds = model.users.length > 0 ? ["ServiceAccount", "User"] : ["ServiceAccount"];
  return model.bindings.flatMap((binding) => [
    ...binding.roles.flatMap((role) => checkRole(role, binding, declared, clusterRolesKey)),
    ...binding.subjects
      .filter(({ object }) => kinds.includes(object.kind))
      .flatMap((subject) => checkSubject(subject, declared)),
  ]);
}

function checkRole(
  role: RoleReference,
  { scope }: AccessBinding,
  declared: Declarations,
  key: string,
): Finding[] {
  const { kind, name: word } = role;
  const name = word.object;
  const bound = scope?.namespaces.map(({ object }) => object) ?? [];
  const lacking = (kind === "Role" ? bound : [""]).filter(
    (namespace) => !declared.has(kind, namespace, name),
  );
  const [first] = lacking;
  if (first === undefined) return [];
  const misfiled =
    kind === "Role"
      ? declared.has("ClusterRole", "", name) && `it is a ClusterRole: list it under ${key}`
      : bound.some((namespace) => declared.has("Role", namespace, name)) &&
        "it is a Role: list it under roles";
  const advice = "declare it, or build this together with the source that does";
  const places = `${lacking.length > 1 ? "namespaces" : "namespace"} ${someOf(lacking)}`;
  return [
    warningAt(word.origin([]), {
      rule: "access/undeclared-role",
      message: `no source declares ${kind} ${JSON.stringify(name)}${kind === "Role" ? ` in ${places}` : ""}`,
      hint: misfiled || declared.hint(kind, first, name, advice),
    }),
  ];
}

function checkSubject({ object, origin }: AccessSubject, declared: Declarations): Finding[] {
  const { kind, namespace = "", name } = object;
  if (declared.has(kind, namespace, name) || name.startsWith("system:")) return [];
  const problem =
    kind === "User"
      ? {
          rule: "access/undeclared-user",
          message: `user ${JSON.stringify(name)} is not listed under users`,
          hint: declared.hint(kind, "", name, "list the user; without certificate: true, nothing is issued"),
        }
      : {
          rule: "access/undeclared-service-account",
          message: `no source declares ServiceAccount ${JSON.stringify(name)} in namespace ${namespace}`,
          hint: declared.hint(kind, namespace, name, "declare it: whoever creates it gets this grant"),
        };
  return [warningAt(origin(["name"]), problem)];
}
