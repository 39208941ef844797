import { errorAt, type Finding } from "./finding.ts";
import { describeObject, identityOf } from "./identity.ts";
import { formatPosition, type Sourced } from "./origin.ts";
import { closest } from "./suggest.ts";
import { formatPath, mapAt, stringAt, type Path } from "./value.ts";

/** An error for each of the given fields that the object lacks as a string. */
export function missingFields({ object, origin }: Sourced, fields: readonly Path[]): Finding[] {
  return fields
    .filter((path) => !stringAt(object, ...path))
    .map((path) => {
      const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
      const typo = closest(
        key,
        Object.keys(mapAt(object, ...parent)).filter((other) => other !== key),
      );
      return errorAt(origin([...parent, typo ?? key]), {
        rule: "source/incomplete-object",
        message: `this object has no ${formatPath(path)}, or one that is not a string`,
        hint: typo ? `did you mean "${key}"?` : `set ${formatPath(path)}`,
      });
    });
}

/** An error for each object with the identity of an earlier one. No namespace counts as `default`. */
export function duplicateObjects(sources: readonly Sourced[]): Finding[] {
  const firsts = new Map<string, Sourced>();
  return sources.flatMap((source) => {
    const { apiVersion, kind, namespace, name } = identityOf(source.object);
    const key = [apiVersion, kind, namespace || "default", name].join("\n");
    const first = firsts.get(key);
    if (!first) firsts.set(key, source);
    if (!first || !name) return [];
    const how =
      first === source ? "is included twice" : `is already defined at ${formatPosition(first.origin([]))}`;
    return errorAt(source.origin(["metadata", "name"]), {
      rule: "source/duplicate-object",
      message: `${describeObject(source.object)} ${how}`,
      hint: "keep one of the two, and use a patch to change it",
    });
  });
}
