// Set difference on permissions, as the API server's escalation check does it: on single
// (group, resource, verb, name) tuples, with `*` as a value that only `*` covers.
import type { Permission } from "../../model/access.ts";
import { hasEntry, hasName, hasPath, hasResourceEntry } from "./match.ts";

interface Axis {
  readonly field: keyof Permission;
  readonly has: (entries: readonly string[], value: string) => boolean;
}

const VERBS: Axis = { field: "verbs", has: hasEntry };
const RESOURCE_AXES: readonly Axis[] = [
  { field: "apiGroups", has: hasEntry },
  { field: "resources", has: hasResourceEntry },
  VERBS,
];
const NAMED_AXES: readonly Axis[] = [...RESOURCE_AXES, { field: "resourceNames", has: hasName }];
const PATH_AXES: readonly Axis[] = [{ field: "nonResourceURLs", has: hasPath }, VERBS];

/** The parts of a permission that none of the others gives. They do not overlap, save through wildcards. */
export function permissionsLeft(permission: Permission, others: readonly Permission[]): Permission[] {
  return [...uncovered(permission, others)];
}

export function isPermitted(permission: Permission, others: readonly Permission[]): boolean {
  return uncovered(permission, others).next().done === true;
}

/** Whether the other covers some tuple of the permission. */
export function sharesTuple(permission: Permission, other: Permission): boolean {
  // No list of names covers "any name".
  if (permission.resourceNames.length === 0 && other.resourceNames.length > 0) return false;
  return axesOf(permission).every(({ field, has }) =>
    permission[field].some((value) => has(other[field], value)),
  );
}

function axesOf({ nonResourceURLs, resourceNames }: Permission): readonly Axis[] {
  if (nonResourceURLs.length > 0) return PATH_AXES;
  return resourceNames.length > 0 ? NAMED_AXES : RESOURCE_AXES;
}

function uncovered(permission: Permission, others: readonly Permission[]): Generator<Permission> {
  const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = permission;
  const overlapping = others.filter((other) => sharesTuple(permission, other));
  return split(
    { verbs, apiGroups, resources, resourceNames, nonResourceURLs },
    overlapping,
    axesOf(permission),
  );
}

/** Values that the same rules cover are handled together, so long lists do not multiply. */
function* split(
  part: Permission,
  others: readonly Permission[],
  axes: readonly Axis[],
): Generator<Permission> {
  if (others.length === 0) {
    if (axes.every(({ field }) => part[field].length > 0)) yield part;
    return;
  }
  const [axis, ...rest] = axes;
  if (!axis || others.some((other) => coversAlone(other, part, axes))) return;
  const classes = new Map<string, { values: string[]; covering: Permission[] }>();
  for (const value of new Set(part[axis.field])) {
    const covers = others.map((other) => axis.has(other[axis.field], value));
    const key = covers.map(Number).join("");
    const alike = classes.get(key) ?? { values: [], covering: others.filter((_, index) => covers[index]) };
    alike.values.push(value);
    classes.set(key, alike);
  }
  for (const { values, covering } of classes.values())
    yield* split({ ...part, [axis.field]: values }, covering, rest);
}

function coversAlone(other: Permission, part: Permission, axes: readonly Axis[]): boolean {
  return axes.every(({ field, has }) => part[field].every((value) => has(other[field], value)));
}
