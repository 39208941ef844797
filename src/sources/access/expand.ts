import type { AccessEntry, AccessModel, ReadAccess } from "../../apis/rbac/access-model.ts";
import { errorAt, hasErrors, type Finding } from "../../core/finding.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import type { Sourced } from "../../core/origin.ts";
import { isList, isMap, type Value } from "../../core/value.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import { NameRegister } from "./collisions.ts";
import { checkNames } from "./names.ts";
import { accessObjectsOf } from "./objects.ts";
import { namespacesAmong, resolveScopes, type NamespaceLabels } from "./scopes.ts";

/** What lies around some access files. */
interface Surroundings {
  /** The ordinary objects that are applied with them, whose names they may not take. */
  readonly beside: readonly Sourced[];
  /** What selectors choose from, unless a Namespace of the same name is `beside`. */
  readonly namespaces: NamespaceLabels;
}

interface Expansion extends Rendered {
  /** With its selectors resolved, for `checkReferences`. */
  readonly model: AccessModel;
}

/** Turns access files that are applied together into objects. Gives one result for each, in order. */
export function expandAccess(files: readonly ReadAccess[], around: Surroundings): Expansion[] {
  const namespaces = new Map([...around.namespaces, ...namespacesAmong(around.beside)]);
  const register = new NameRegister(around.beside);
  return files.map((file) => {
    const { model, findings: unmatched } = resolveScopes(file.model, namespaces);
    const excess = checkSize(model);
    if (excess)
      return { ...rendered({ findings: [...file.findings, excess] }), model: { ...model, bindings: [] } };
    const objects = accessObjectsOf(model);
    const findings = [
      ...file.findings,
      ...unmatched,
      ...checkNames(model),
      ...register.claim(model, objects),
    ];
    // A rule that was read in part may grant more than its author meant, so a faulty file gives nothing.
    return { ...rendered({ objects: hasErrors(findings) ? [] : objects, findings }), model };
  });
}

/** Namespaces, roles and subjects multiply, so a small file could ask for more than memory holds. */
function checkSize({ roles, bindings }: AccessModel): Finding | undefined {
  const sizes: (readonly [entry: AccessEntry, objects: number, content: readonly Sourced[]])[] = [
    ...roles.map((role) => [role, role.scope?.namespaces.length ?? 1, role.rules] as const),
    ...bindings.map((b) => [b, (b.scope?.namespaces.length ?? 1) * b.roles.length, b.subjects] as const),
  ];
  let [objects, bytes] = [0, 0];
  for (const [entry, count, content] of sizes) {
    objects += count;
    for (const { object } of content) bytes += count * lengthOf(object);
    for (const { object } of entry.metadata)
      bytes += count * (lengthOf(object["labels"]) + lengthOf(object["annotations"]));
    if (objects <= LIMITS.accessObjects && bytes <= LIMITS.accessBytes) continue;
    const limit =
      objects > LIMITS.accessObjects ? `${LIMITS.accessObjects} objects` : inMebibytes(LIMITS.accessBytes);
    return errorAt(entry.origin([]), {
      rule: "access/too-large",
      message: `with this entry the file expands to more than ${limit}`,
      hint: "bind groups in place of their members, or split the file",
    });
  }
  return undefined;
}

/** About how long a value is when written out. */
function lengthOf(value: Value | undefined): number {
  let length = typeof value === "string" ? value.length + 4 : 4;
  if (isList(value)) for (const item of value) length += lengthOf(item);
  else if (isMap(value)) for (const key in value) length += key.length + lengthOf(value[key]);
  return length;
}
