// Chooses the roots among the sources that can include one another.
import { dirname } from "node:path";
import type { Root } from "../../model/fleet.ts";
import { rootKindOf, type Candidate, type Search, type Skip, type SourceRow } from "../../model/source.ts";
import type { FileType } from "./file-types.ts";
import { renderRoot, type RootScope } from "./root.ts";

export type Typed = ReadonlyMap<string, FileType>;

/** A possible root, and the source that found it. */
export interface Unit extends Candidate {
  readonly row: SourceRow;
}

export interface UnitRoots {
  readonly roots: Map<Unit, Root>;
  readonly units: readonly Unit[];
  /** Every file that is a root's own, or a fragment of one. */
  readonly claimed: Set<string>;
  /** Why each path is skipped that only something unused includes. */
  readonly unused: ReadonlyMap<string, Skip>;
}

/** The files of each source that has any of the given sorts, in the order of the registry. */
export function pathsByRow(
  typed: Typed,
  sorts: readonly FileType["is"][],
  sources: readonly SourceRow[],
): [SourceRow, string[]][] {
  const own = [...typed].filter(([, { is }]) => sorts.includes(is));
  return sources
    .map((row): [SourceRow, string[]] => [
      row,
      own.filter(([, type]) => type.row === row).map(([path]) => path),
    ])
    .filter(([, paths]) => paths.length > 0);
}

/** The possible roots of either the sources that include nothing, or the others. */
export async function findUnits(
  typed: Typed,
  { leaves, ...search }: Pick<Search, "isUsed" | "skip"> & { readonly leaves: boolean },
  { sources, files, cwd, options }: RootScope,
): Promise<Unit[]> {
  let units: Unit[] = [];
  for (const [row, paths] of pathsByRow(typed, ["folder", "file"], sources)) {
    const source = await row.load();
    if ((source.isLeaf ?? false) !== leaves) continue;
    const included = new Set(units.flatMap(({ includes = [] }) => includes));
    const isUsed = (path: string): boolean => search.isUsed(path) || included.has(files.realPath(path));
    const found =
      source.find?.(paths, { ...search, isUsed, files, cwd, options }) ??
      paths.map((path) => ({ path: typed.get(path)?.is === "folder" ? dirname(path) : path }));
    units = [...units, ...found.map((candidate) => ({ ...candidate, row }))];
  }
  return units;
}

/** `top` is the folder that is searched. It is a root even where an example below it includes it. */
export async function renderUnits(units: readonly Unit[], top: string, scope: RootScope): Promise<UnitRoots> {
  const { tops, claimed, unused } = chooseTops(units, top);
  const built = await Promise.all(tops.map(async (unit) => [unit, await renderUnit(unit, scope)] as const));
  const roots = new Map(built);
  for (const [unit, root] of built) {
    const isReadByOthers = (path: string): boolean =>
      [...roots.values()].some((other) => other !== root && other.inputs.has(path));
    if (unit.path !== top && unit.isFragment?.(root, isReadByOthers)) roots.delete(unit);
    for (const input of root.inputs) claimed.add(input);
  }
  return { roots, units, claimed, unused };
}

export function renderUnit({ path, row }: Unit, scope: RootScope): Promise<Root> {
  return renderRoot({ source: row.id, path }, rootKindOf(row), scope);
}

function chooseTops(
  units: readonly Unit[],
  top: string,
): Pick<UnitRoots, "claimed" | "unused"> & { tops: Unit[] } {
  const includes = new Map<string, readonly string[]>();
  for (const { path, includes: own = [] } of units)
    includes.set(path, [...(includes.get(path) ?? []), ...own]);
  const reach = (from: readonly Unit[]): Set<string> => {
    const reached = new Set(from.map(({ path }) => path));
    for (const path of reached) for (const next of includes.get(path) ?? []) reached.add(next);
    return reached;
  };
  const included = new Set([...includes.values()].flat());
  const outermost = units.filter(({ path }) => path === top || !included.has(path));
  const tops = outermost.filter(({ path, whenUnused }) => path === top || !whenUnused);
  const unused = new Map<string, Skip>();
  for (const unit of outermost) {
    if (unit.whenUnused) for (const path of reach([unit])) unused.set(path, unit.whenUnused);
  }
  let claimed = reach(tops);
  // Sources that include each other in a ring have no outermost one. Building any of them reports the ring.
  for (const unit of units) {
    if (claimed.has(unit.path) || unused.has(unit.path)) continue;
    tops.push(unit);
    claimed = reach(tops);
  }
  return { tops, claimed, unused };
}
