import { fieldChanges, type FieldChange } from "../../core/field-diff.ts";
import { identityOf } from "../../core/identity.ts";
import { sensitiveIn } from "../../core/masking.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Path, ValueMap } from "../../core/value.ts";
import type { Both, SideName } from "./sides.ts";

/** The fields in which two versions differ. What either marks as sensitive is hidden in both. */
export function changedFields(versions: Both<Sourced | undefined>): FieldChange[] {
  const present = [versions.base, versions.head].filter((source) => source !== undefined);
  const tests = present.map(sensitiveIn);
  const isHidden: (typeof tests)[number] = (value, path) => tests.some((test) => test(value, path));
  // An object that comes or goes is compared with its bare name, which also tells the masking its kind.
  const bare = present[0] ? nameOnly(present[0].object) : {};
  return fieldChanges(
    { object: versions.base?.object ?? bare, isHidden },
    { object: versions.head?.object ?? bare, isHidden },
  );
}

function nameOnly(object: ValueMap): ValueMap {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  return kind
    ? { apiVersion, kind, metadata: { ...(name && { name }), ...(namespace && { namespace }) } }
    : {};
}

/** Where to look for the edit behind some fields: in the head, unless they are all gone from it. */
export function sitesOfFields(
  versions: Both<Sourced | undefined>,
  fields: readonly FieldChange[],
): { side: SideName; sites: { source: Sourced; path: Path }[] } {
  const kept = fields.filter(({ after }) => after !== undefined);
  const side = versions.head && (kept.length > 0 || !versions.base) ? "head" : "base";
  const source = versions[side] as Sourced;
  const paths =
    versions.base && versions.head
      ? (side === "head" ? kept : fields).map(({ path }) => path)
      : [["metadata", "name"]];
  return { side, sites: (paths.length > 0 ? paths : [[]]).map((path) => ({ source, path })) };
}
