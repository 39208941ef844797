import type { AccessModel, User } from "../../apis/rbac/access-model.ts";
import { errorAt, type Finding } from "../../core/finding.ts";
import { describeObject, identityKey, identityOf } from "../../core/identity.ts";
import { formatPosition, type Sourced } from "../../core/origin.ts";
import { USER_FACING_ROLES } from "./shipped.ts";

const RULE = "access/name-collision";

/** Finds objects that would overwrite one another, among those that are applied together. */
export class NameRegister {
  readonly #objects = new Map<string, Sourced>();
  readonly #users = new Map<string, User>();

  /** `manifests` are the ordinary objects beside the access files. */
  constructor(manifests: readonly Sourced[]) {
    for (const manifest of manifests) this.#objects.set(identityKey(identityOf(manifest.object)), manifest);
  }

  claim(model: AccessModel, objects: readonly Sourced[]): Finding[] {
    const suffix = model.form === "variables" ? "prefix" : "name or nameSuffix";
    return [
      ...objects.flatMap((object) => this.#claimObject(object, suffix)),
      ...model.users.flatMap((user) => this.#claimUser(user)),
    ];
  }

  #claimObject(made: Sourced, suffix: string): Finding[] {
    const identity = identityOf(made.object);
    const { kind, name } = identity;
    if (kind === "ClusterRole" && USER_FACING_ROLES.includes(name)) {
      const message = `ClusterRole ${name} would overwrite the one that Kubernetes ships`;
      const hint = "choose another name; binding the shipped role needs no declaration";
      return [errorAt(made.origin(["metadata", "name"]), { rule: RULE, message, hint })];
    }
    const key = identityKey(identity);
    const first = this.#objects.get(key);
    if (first) return [collision(made, first, suffix)];
    this.#objects.set(key, made);
    return [];
  }

  #claimUser(user: User): Finding[] {
    const first = this.#users.get(user.id);
    this.#users.set(user.id, first ?? user);
    if (!first || isSameUser(first, user)) return [];
    const other = formatPosition(first.origin([]));
    return [
      errorAt(user.origin([]), {
        rule: RULE,
        message: `this user and the one at ${other} differ, yet both are known as ${JSON.stringify(user.id)}`,
        hint: first.name === user.name ? "declare the user once" : "rename one of the users, or its group",
      }),
    ];
  }
}

function isSameUser(a: User, b: User): boolean {
  const spell = ({ name, groups, certificate }: User): string =>
    JSON.stringify([name, groups.toSorted(), certificate]);
  return spell(a) === spell(b);
}

function collision(made: Sourced, first: Sourced, suffix: string): Finding {
  const place = (object: Sourced, ...path: string[]): string => formatPosition(object.origin(path));
  const sameName = place(made, "metadata", "name") === place(first, "metadata", "name");
  const sameEntry = place(made) === place(first);
  // One name that is made twice by one entry comes from a namespace that is listed twice.
  const field = sameName && sameEntry ? "namespace" : "name";
  const isBinding = identityOf(made.object).kind.endsWith("Binding");
  const advice = isBinding
    ? `give one of them another ${suffix}, or merge them`
    : "rename or remove one of them";
  const path = sameName && !sameEntry ? [] : ["metadata", field];
  return errorAt(made.origin(path), {
    rule: RULE,
    message: `${describeObject(made.object)} is made twice: here and at ${place(first, ...path)}`,
    hint: sameEntry ? "remove the repeated item" : advice,
  });
}
