// Definitions of one object that cannot both hold.
import { append } from "../core/groups.ts";
import { identityKey, identityOf } from "../core/identity.ts";
import { childOf, formatPath, isMap, sameValue, type Path, type Value } from "../core/value.ts";
import type { Placed } from "./placed.ts";
import type { Violation } from "./rule.ts";

/** The definitions of each object that is defined more than once. */
function rivals(objects: readonly Placed[]): Placed[][] {
  const groups = new Map<string, Placed[]>();
  for (const source of objects) {
    const identity = identityOf(source.object);
    const key = identityKey(identity);
    if (!identity.name || key.includes("{{") || (!identity.namespace && source.via?.usesNamespaceSelector))
      continue;
    append(groups, key, source);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** Each definition that clashes with an earlier one, with the first such. */
export function* clashes(
  objects: readonly Placed[],
  clash: (a: Placed, b: Placed) => boolean,
): Iterable<[Placed, Placed]> {
  for (const group of rivals(objects)) {
    for (const [index, later] of group.entries()) {
      const earlier = group.find(
        (other, i) => i < index && !areAlternatives(other, later) && clash(other, later),
      );
      if (earlier) yield [earlier, later];
    }
  }
}

function areAlternatives(a: Placed, b: Placed): boolean {
  return a.root === b.root && a.environment !== b.environment;
}

/** The first field that both set, differently; else the first that only `b` sets. */
function differenceOf(a: Value | undefined, b: Value | undefined): Path {
  if (!isMap(a) || !isMap(b)) return [];
  const paths = Object.keys(b)
    .filter((key) => !sameValue(childOf(a, key), b[key]))
    .map((key) => [key, ...differenceOf(childOf(a, key), b[key])]);
  const isShared = (path: Path): boolean => {
    const own = path.reduce(childOf, a as Value | undefined);
    return own !== undefined && !isMap(own);
  };
  return paths.find(isShared) ?? paths[0] ?? [];
}

export function disagreement(
  other: Placed,
  source: Placed,
): Pick<Violation, "source" | "path" | "related"> & { field: string } {
  const path = differenceOf(other.object, source.object);
  const related = [{ source: other, path, message: "the other definition" }];
  return { source, path, related, field: path.length > 0 ? formatPath(path) : "its fields" };
}
