import { dirname } from "node:path";
import type { Finding } from "../../core/finding.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import type { Root } from "../../model/fleet.ts";
import { isNeeded } from "../../model/row.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { Attempt, Search, Skip } from "../../model/source.ts";
import { deploymentOf, plainFolders, type DeployedFolder } from "./deployment.ts";
import { fileTypeOf, type FileType } from "./file-types.ts";
import { leftOut } from "./left-out.ts";
import { groupLooseFiles, renderLooseFile, type OpenPackage } from "./loose-files.ts";
import type { RootScope } from "./root.ts";
import { findUnits, pathsByRow, renderUnit, renderUnits, type Typed, type UnitRoots } from "./units.ts";
import { FIXTURE, walk } from "./walk.ts";

export interface Discovered {
  /** The folder that was searched, if any was. */
  readonly folder?: string;
  /** The files in it that may be sources. */
  readonly paths?: readonly string[];
  readonly roots: readonly Root[];
  /** The reason for each absolute path that was not read. */
  readonly skipped: ReadonlyMap<string, Skip>;
  readonly findings: readonly Finding[];
}

export interface SearchRequest {
  readonly folder: string;
  /** The folders that are known to be deployed, with their symbolic links resolved. */
  readonly deployed: readonly DeployedFolder[];
  /** The other paths of the run that lie below the folder. */
  readonly named: readonly string[];
}

/** Finds and renders every root below a folder. */
export async function discover(request: SearchRequest, plain: RootScope): Promise<Discovered> {
  const top = plain.files.realPath(request.folder);
  const given = deploymentOf(request.deployed, plain);
  // A deployed fixture is reviewed, but to send it unasked could grant what a test expects to be refused.
  const walked = await walk(top, plain, (folder) => !plain.isSending && given.deploys(folder, true));
  const { skipped, findings } = walked;
  const typed = new Map(walked.paths.map((path) => [path, fileTypeOf(path, plain.sources, plain.files)]));
  const { packages, scope } = await openPackages(typed, plain);
  const skip = (path: string, why: Skip): void => void skipped.set(path, why);
  const units = await findUnits(typed, { leaves: false, isUsed: () => false, skip }, scope);
  const built = await renderUnits(units, top, scope);

  const left = unclaimed(typed, built, packages, scope);
  const loose = await renderLoose(left, { packages, skip }, scope);
  const synced = await renderSynced(built, [...loose.values()], scope);
  for (const { inputs } of built.roots.values()) for (const input of inputs) skipped.delete(input);
  const deployed = [...request.deployed, ...synced];
  const deployment = deploymentOf(deployed, scope);
  const isNewlyDeployed = ([path, why]: [string, Skip]): boolean =>
    why === FIXTURE && deployment.deploys(dirname(path), true) && !given.deploys(dirname(path), true);
  if (!scope.isSending && [...skipped].some(isNewlyDeployed))
    return discover({ ...request, deployed }, plain);

  const occupied = new Set([...loose.keys()].map(dirname));
  for (const [path, gap] of leftOut({ ...walked, top, deployment, occupied, named: request.named }, scope))
    loose.set(path, { objects: [], findings: [], gaps: [gap], inputs: new Set([path]) });
  const isUsed = (path: string): boolean => left.get(path) !== typed.get(path);
  const leaves = await findUnits(typed, { leaves: true, isUsed, skip }, scope);
  const grouping = {
    packages,
    synced: synced
      .filter(({ path, isRecursive }) => isRecursive && !units.some((unit) => unit.path === path))
      .map(({ path }) => path),
    taken: new Set([...built.roots.keys()].map(({ path }) => path)),
  };
  const roots = [
    ...built.roots.values(),
    ...groupLooseFiles(loose, grouping, scope),
    ...(await Promise.all(leaves.map((unit) => renderUnit(unit, scope)))),
  ];
  for (const [path, why] of onlyConsulted(typed, built)) skip(path, why);
  return {
    folder: request.folder,
    paths: walked.paths,
    roots: roots.toSorted((a, b) => byBytes(a.path, b.path)),
    skipped,
    findings,
  };
}

async function renderLoose(
  left: Typed,
  { packages, skip }: { readonly packages: readonly OpenPackage[]; readonly skip: Search["skip"] },
  scope: RootScope,
): Promise<Map<string, Attempt>> {
  const loose = new Map<string, Attempt>();
  const isPlainIn = plainFolders(scope);
  for (const [path, { is, isGuess = false, row }] of left) {
    if (typeof is === "object") skip(path, is);
    // A file that proved to be no root of its source may still be a manifest.
    if (is !== "loose" && (is !== "file" || (await row?.load())?.isLeaf)) continue;
    const isPackaged = packages.some((each) => isInside(each.folder, path));
    const result = await renderLooseFile(
      path,
      { isGuess, isPackaged, isPlain: isPlainIn(dirname(path)) },
      scope,
    );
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
 * Gives all the folders that they sync.
 */
async function renderSynced(
  { roots, units }: UnitRoots,
  loose: readonly Rendered[],
  scope: RootScope,
): Promise<DeployedFolder[]> {
  const synced: DeployedFolder[] = [];
  for (let fresh = [...roots.values(), ...loose]; fresh.length > 0;) {
    const objects = fresh.flatMap((root) => root.objects);
    const rows = scope.features.deliverers.filter((row) => isNeeded({ reads: row.reads }, objects));
    const deliverers = await Promise.all(rows.map((row) => row.load()));
    const folders = deliverers.flatMap((each) => each.syncedFolders?.(objects, scope.files.root) ?? []);
    synced.push(...folders);
    const wanted = units.filter(
      (unit) => unit.isSyncable && !roots.has(unit) && folders.some(({ path }) => path === unit.path),
    );
    const built = await Promise.all(
      wanted.map(async (unit) => [unit, await renderUnit(unit, scope)] as const),
    );
    for (const [unit, root] of built) roots.set(unit, root);
    fresh = built.map(([, root]) => root);
  }
  return synced;
}
