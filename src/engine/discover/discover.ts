import { dirname } from "node:path";
import type { Finding } from "../../core/finding.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import type { Root } from "../../model/fleet.ts";
import { isNeeded } from "../../model/row.ts";
import type { Search, Skip } from "../../model/source.ts";
import { fileTypeOf, type FileType } from "./file-types.ts";
import { groupLooseFiles, renderLooseFile, type OpenPackage } from "./loose-files.ts";
import type { RootScope } from "./root.ts";
import { findUnits, pathsByRow, renderUnit, renderUnits, type Typed, type UnitRoots } from "./units.ts";
import { walk } from "./walk.ts";

export interface Discovered {
  /** The folder that was searched, if any was. */
  readonly folder?: string;
  readonly roots: readonly Root[];
  /** The reason for each absolute path that was not read. */
  readonly skipped: ReadonlyMap<string, Skip>;
  readonly findings: readonly Finding[];
}

/** Finds and renders every root below a folder. */
export async function discover(folder: string, plain: RootScope): Promise<Discovered> {
  const top = plain.files.realPath(folder);
  const { paths, skipped, findings } = await walk(top, plain);
  const typed = new Map(paths.map((path) => [path, fileTypeOf(path, plain.sources, plain.files)]));
  const { packages, scope } = await openPackages(typed, plain);
  const skip = (path: string, why: Skip): void => void skipped.set(path, why);
  const units = await findUnits(typed, { leaves: false, isUsed: () => false, skip }, scope);
  const built = await renderUnits(units, top, scope);

  const left = unclaimed(typed, built, packages, scope);
  const loose = await renderLoose(left, { packages, skip }, scope);
  const synced = await renderSynced(built, [...loose.values()], scope);
  const taken = new Set([...built.roots.keys()].map(({ path }) => path));
  const isUsed = (path: string): boolean => left.get(path) !== typed.get(path);
  const leaves = await findUnits(typed, { leaves: true, isUsed, skip }, scope);
  const roots = [
    ...built.roots.values(),
    ...groupLooseFiles(loose, { packages, synced, taken }, scope),
    ...(await Promise.all(leaves.map((unit) => renderUnit(unit, scope)))),
  ];
  for (const { inputs } of built.roots.values()) for (const input of inputs) skipped.delete(input);
  for (const [path, why] of onlyConsulted(typed, built)) skip(path, why);
  return { folder, roots: roots.toSorted((a, b) => byBytes(a.path, b.path)), skipped, findings };
}

async function renderLoose(
  left: Typed,
  { packages, skip }: { readonly packages: readonly OpenPackage[]; readonly skip: Search["skip"] },
  scope: RootScope,
): Promise<Map<string, Root>> {
  const loose = new Map<string, Root>();
  for (const [path, { is, isGuess = false, row }] of left) {
    if (typeof is === "object") skip(path, is);
    // A file that proved to be no root of its source may still be a manifest.
    if (is !== "loose" && (is !== "file" || (await row?.load())?.isLeaf)) continue;
    const isPackaged = packages.some((each) => isInside(each.folder, path));
    const result = await renderLooseFile(path, { isGuess, isPackaged }, scope);
    if ("reason" in result) skip(path, result);
    else loose.set(path, result);
  }
  return loose;
}

/** Packages come first, since they may change how the files in them read. */
async function openPackages(
  typed: Typed,
  plain: RootScope,
): Promise<{ packages: OpenPackage[]; scope: RootScope }> {
  let { files } = plain;
  const packages: OpenPackage[] = [];
  for (const [row, paths] of pathsByRow(typed, ["package"], plain.sources)) {
    const opened = (await row.load()).open?.(paths, files);
    for (const each of opened?.packages ?? []) packages.push({ ...each, row });
    files = opened?.files ?? files;
  }
  return { packages, scope: { ...plain, files } };
}

/** The manifests that roots read and make no object of. */
function onlyConsulted(typed: Typed, { roots }: UnitRoots): [string, Skip][] {
  const [consulted, used] = [new Map<string, Skip>(), new Set<string>()];
  for (const [{ row }, { status, inputs, objects, files }] of roots) {
    const read = [...inputs].filter((input) => typed.get(input)?.is === "loose");
    const why = status === "complete" && read.length > 0 ? row.onlyConsults : undefined;
    const origins = new Set(why ? objects.map(({ origin }) => origin(["kind"]).file) : []);
    for (const path of read) {
      if (why && !origins.has(files.display(path))) consulted.set(path, why);
      else used.add(path);
    }
  }
  return [...consulted].filter(([path]) => !used.has(path));
}

function unclaimed(
  typed: Typed,
  { claimed, unused }: UnitRoots,
  packages: readonly OpenPackage[],
  { files }: RootScope,
): Typed {
  const configs = new Set(packages.flatMap(({ inputs }) => [...inputs]));
  const left = new Map<string, FileType>();
  for (const [path, type] of typed) {
    const own = type.is === "folder" ? dirname(path) : files.realPath(path);
    if (claimed.has(own) || configs.has(path)) continue;
    const why = unused.get(own);
    left.set(path, why ? { is: why } : type);
  }
  return left;
}

/**
 * Makes a root of each unit that Argo CD or Flux syncs, even if another includes it.
 * Gives the other synced folders that count with their subfolders.
 */
async function renderSynced(
  { roots, units }: UnitRoots,
  loose: readonly Root[],
  scope: RootScope,
): Promise<string[]> {
  const recursive: string[] = [];
  for (let fresh = [...roots.values(), ...loose]; fresh.length > 0;) {
    const objects = fresh.flatMap((root) => root.objects);
    const rows = scope.features.deliverers.filter((row) => isNeeded({ reads: row.reads }, objects));
    const deliverers = await Promise.all(rows.map((row) => row.load()));
    const folders = deliverers.flatMap((each) => each.syncedFolders?.(objects, scope.files.root) ?? []);
    recursive.push(...folders.filter(({ isRecursive }) => isRecursive).map(({ path }) => path));
    const wanted = units.filter(
      (unit) => unit.isSyncable && !roots.has(unit) && folders.some(({ path }) => path === unit.path),
    );
    const built = await Promise.all(
      wanted.map(async (unit) => [unit, await renderUnit(unit, scope)] as const),
    );
    for (const [unit, root] of built) roots.set(unit, root);
    fresh = built.map(([, root]) => root);
  }
  return recursive.filter((folder) => !units.some(({ path }) => path === folder));
}
