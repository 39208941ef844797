import { errorAt, type Finding } from "../../core/finding.ts";
import { derivedOrigin } from "../../core/derived-origin.ts";
import { describeObject } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import {
  describeType,
  formatPath,
  isList,
  isMap,
  mapAt,
  stringAt,
  valueAt,
  withField,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";

const NAME: Path = ["metadata", "name"];
const NAMESPACE: Path = ["metadata", "namespace"];
const REQUIRED: readonly Path[] = [["apiVersion"], ["kind"], NAME];
const IDENTITY: readonly Path[] = [...REQUIRED, NAMESPACE];

function lacking(object: ValueMap): readonly Path[] {
  return REQUIRED.filter((path) => !stringAt(object, ...path));
}

/** Patches find their objects by identity, so each object under a patched path needs one. */
export function checkPatchable({ object, origin }: Sourced): Finding[] {
  const missing = lacking(object);
  if (missing[0] === undefined) return [];
  if (typeof object["object-templates-raw"] === "string") {
    return [
      errorAt(origin(["object-templates-raw"]), {
        rule: "generator/patch-raw-template",
        message: "object-templates-raw is text, so it cannot be patched",
        hint: "edit the template itself, or give this file a manifest entry without patches",
      }),
    ];
  }
  const fields = missing.map(formatPath).join(", ");
  return [
    errorAt(origin(missing[0]), {
      rule: "generator/patch-unnamed-object",
      message: `${describeObject(object)} is under a path with patches, but has no ${fields}`,
      hint: `set ${fields} to a string, or give this object a manifest entry without patches`,
    }),
  ];
}

/** With a single object to apply to, a patch may leave its identity out. */
export function checkPatch({ object, origin }: Sourced, objectCount: number): Finding[] {
  const wrongType = (path: Path, expected: string): Finding =>
    errorAt(origin(path), {
      rule: "generator/patch-identity-type",
      message: `${formatPath(path)} of a patch must be ${expected}, but is ${describeType(valueAt(object, ...path))}`,
      hint: `write ${expected === "a map" ? expected : "a string, in quotes if it looks like a number,"} or leave the field out`,
    });
  if (object.metadata !== undefined && !isMap(object.metadata)) return [wrongType(["metadata"], "a map")];
  const mistyped = (objectCount === 1 ? IDENTITY : REQUIRED).filter((path) => {
    const value = valueAt(object, ...path);
    return value !== undefined && typeof value !== "string";
  });
  if (mistyped.length > 0 || objectCount === 1) return mistyped.map((path) => wrongType(path, "a string"));
  const fields = lacking(object).map(formatPath).join(", ");
  if (!fields) return [];
  return [
    errorAt(origin([]), {
      rule: "generator/patch-without-identity",
      message: `this patch does not say which of the path's ${objectCount} objects it is for`,
      hint: `add ${fields}, and metadata.namespace if the object has one`,
    }),
  ];
}

/** The object under the name and namespace that its only patch gives. */
export function renamed(source: Sourced, patch: Sourced): Sourced {
  let { object } = source;
  for (const path of isMap(object.metadata) ? [NAME, NAMESPACE] : []) {
    const value = stringAt(patch.object, ...path);
    if (value && value !== valueAt(object, ...path)) object = withField(object, path, value);
  }
  if (object === source.object) return source;
  const identity = { object: { metadata: patch.object.metadata ?? null }, origin: patch.origin };
  return { object, origin: derivedOrigin(object, () => [source, identity]) };
}

/** The patch, with the parts of its identity that it leaves out taken from the only object. */
export function addressedTo(object: ValueMap, patch: ValueMap): ValueMap {
  const part = (path: Path): string => stringAt(patch, ...path) || (stringAt(object, ...path) ?? "");
  const metadata = { ...mapAt(patch, "metadata"), name: part(NAME), namespace: part(NAMESPACE) };
  return { ...patch, apiVersion: part(["apiVersion"]), kind: part(["kind"]), metadata };
}

/** Whether a patch plainly is for this object, as nearly all are: what it says of an identity is the object's. */
export function isPlainlyFor(object: ValueMap, patch: ValueMap): boolean {
  const own = object.metadata;
  const given = patch.metadata;
  if (!isMap(own) || !isNamed(object.apiVersion) || !isNamed(object.kind) || !isNamed(own.name)) return false;
  if (object.items !== undefined || patch.items !== undefined) return false;
  if (!repeats(patch, object, "apiVersion", "kind")) return false;
  return given === undefined || (isMap(given) && repeats(given, own, "name", "namespace"));
}

const isNamed = (value: Value | undefined): boolean => typeof value === "string" && value !== "";

function repeats(patch: ValueMap, object: ValueMap, ...keys: readonly string[]): boolean {
  return keys.every((key) => patch[key] === undefined || (isNamed(patch[key]) && patch[key] === object[key]));
}

/** Kustomize takes any kind that ends in `List` and has `items` for a mere wrapper. */
export function isWrapper({ kind, items }: ValueMap): boolean {
  return items !== undefined && typeof kind === "string" && kind.endsWith("List");
}

/** Replaces wrappers by their items. `check` is asked about each item, and a flawed one is left out. */
export function unpacked(
  sources: readonly Sourced[],
  check: (item: Sourced) => Finding[],
  findings: Finding[],
): readonly Sourced[] {
  if (!sources.some(({ object }) => isWrapper(object))) return sources;
  return sources.flatMap((source) => {
    if (!isWrapper(source.object)) return source;
    const items = source.object.items ?? [];
    if (!isList(items) || !items.every(isMap)) {
      findings.push(
        errorAt(source.origin(["items"]), {
          rule: "generator/patch-list",
          message: `patching unpacks ${describeObject(source.object)}, but its items are not a list of objects`,
          hint: "write each item as an object, or give this file a manifest entry without patches",
        }),
      );
      return [];
    }
    const inner = items.map((object, i) => ({ object, origin: within(source.origin, "items", i) }));
    const [plain, nested] = [
      inner.filter(({ object }) => !isWrapper(object)),
      inner.filter(({ object }) => isWrapper(object)),
    ];
    return [...passing(plain, check, findings), ...unpacked(nested, check, findings)];
  });
}

/** The sources in which `check` finds nothing. What it finds in the others is added to `findings`. */
export function passing(
  sources: readonly Sourced[],
  check: (source: Sourced) => Finding[],
  findings: Finding[],
): Sourced[] {
  return sources.filter((source) => {
    const flaws = check(source);
    findings.push(...flaws);
    return flaws.length === 0;
  });
}
