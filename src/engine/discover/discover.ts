import { dirname, resolve } from "node:path";
import type { Files } from "../../core/files.ts";
import type { Finding } from "../../core/finding.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import { rendered } from "../../model/rendered.ts";
import type { RenderContext } from "../../model/context.ts";
import type { Root } from "../../model/fleet.ts";
import { renderPath } from "../render.ts";
import { fileTypeOf, ONLY_CONSULTED, type FileType } from "./file-types.ts";
import { syncedFolders } from "./gitops.ts";
import { readPackage, withSetters, type KptPackage } from "../../sources/kpt/package.ts";
import { groupLooseFiles, renderLooseFile } from "./loose-files.ts";
import { orNothing } from "./repository.ts";
import { renderRoot } from "./root.ts";
import { pathsOfType, renderUnit, renderUnits, type Typed, type UnitRoots } from "./units.ts";
import { walk } from "./walk.ts";

export interface Discovered {
  /** The folder that was searched, if any was. */
  readonly folder?: string;
  readonly roots: readonly Root[];
  /** The reason for each absolute path that was not read. */
  readonly skipped: ReadonlyMap<string, string>;
  readonly brokenLinks?: readonly string[];
  readonly findings: readonly Finding[];
}

/** Finds and renders every root below a folder. */
export async function discover(folder: string, plain: RenderContext): Promise<Discovered> {
  const { paths, skipped, ...walked } = await walk(plain.files.realPath(folder), plain);
  const typed = new Map(paths.map((path) => [path, typeOf(path, plain.files)]));
  const packages = pathsOfType(typed, "kpt").map((path) => readPackage(path, plain.files));
  const context = packages.length > 0 ? { ...plain, files: withSetters(plain.files, packages) } : plain;
  const built = await renderUnits(typed, context);

  const left = unclaimed(typed, built, packages, context);
  const loose = new Map<string, Root>();
  for (const [path, type] of left) {
    if (type.is === "skipped") skipped.set(path, type.reason);
    if (type.is === "terraform" && isReplaced(path, typed)) skipped.set(path, "replaced by a .tofu file");
    if (type.is !== "manifests" && type.is !== "generator") continue;
    const result = await renderLooseFile(path, packages, context);
    if (typeof result === "string") skipped.set(path, result);
    else loose.set(path, result);
  }
  const synced = await renderSynced(built, [...loose.values()], context);
  const taken = new Set([...built.roots.keys()].map(({ path }) => path));
  const roots = [
    ...built.roots.values(),
    ...groupLooseFiles(loose, { packages, synced, taken }, context),
    ...(await renderAccessFiles(pathsOfType(left, "access"), skipped, context)),
    ...(await passStores(typed, context)),
  ];
  for (const { inputs } of built.roots.values()) for (const input of inputs) skipped.delete(input);
  for (const path of onlyConsulted(typed, [...built.roots.values()])) skipped.set(path, ONLY_CONSULTED);
  return { folder, roots: roots.toSorted((a, b) => byBytes(a.path, b.path)), skipped, ...walked };
}

/** A module may only hash a manifest, or test for it, and leave applying it to a script. */
function onlyConsulted(typed: Typed, roots: readonly Root[]): string[] {
  const manifests = new Set(pathsOfType(typed, "manifests"));
  const [consulted, used] = [new Set<string>(), new Set<string>()];
  for (const { kind, status, inputs, objects, context } of roots) {
    const read = [...inputs].filter((input) => manifests.has(input));
    const isJudged = kind === "terraform" && status === "complete" && read.length > 0;
    const origins = new Set(isJudged ? objects.map(({ origin }) => origin(["kind"]).file) : []);
    for (const path of read)
      (isJudged && !origins.has(context.files.display(path)) ? consulted : used).add(path);
  }
  return [...consulted].filter((path) => !used.has(path));
}

/** OpenTofu passes over such a file, but Terraform would apply it. */
function isReplaced(path: string, typed: Typed): boolean {
  const preferred = path.replace(/\.tf(\.json)?$/, ".tofu$1");
  return preferred !== path && typed.has(preferred);
}

function typeOf(path: string, files: Files): FileType {
  const text = (): string => orNothing(() => files.read(path).text) ?? undecoded(path, files);
  return fileTypeOf(path, text);
}

/** Enough to tell whether a file that cannot be read was meant as a source, which makes that an error. */
function undecoded(path: string, files: Files): string {
  const bytes = orNothing(() => files.readBytes(path));
  if (!bytes) return path.endsWith(".json") ? "" : "apiVersion:\nkind:\n";
  return Buffer.from(bytes)
    .toString("latin1")
    .replaceAll(/[^\n -~]/g, "");
}

function unclaimed(
  typed: Typed,
  { claimed, unused }: UnitRoots,
  packages: readonly KptPackage[],
  { files }: RenderContext,
): Typed {
  const configs = new Set(packages.flatMap(({ inputs }) => inputs));
  const left = new Map<string, FileType>();
  for (const [path, type] of typed) {
    const own = type.is === "kustomization" ? dirname(path) : files.realPath(path);
    if (claimed.has(own) || configs.has(path)) continue;
    left.set(path, unused.has(own) ? { is: "skipped", reason: "Components that nothing includes" } : type);
  }
  return left;
}

/**
 * Makes a root of each kustomization that Argo CD or Flux syncs, even if another includes it.
 * Gives the other synced folders that count with their subfolders.
 */
async function renderSynced(
  { roots, units }: UnitRoots,
  loose: readonly Root[],
  context: RenderContext,
): Promise<string[]> {
  const recursive: string[] = [];
  for (let fresh = [...roots.values(), ...loose]; fresh.length > 0;) {
    const folders = fresh.flatMap(({ objects }) => syncedFolders(objects, context.files.root));
    recursive.push(...folders.filter(({ isRecursive }) => isRecursive).map(({ path }) => path));
    const wanted = units.filter(
      (unit) =>
        unit.kind === "kustomization" &&
        !unit.isComponent &&
        !roots.has(unit) &&
        folders.some(({ path }) => path === unit.path),
    );
    const built = await Promise.all(
      wanted.map(async (unit) => [unit, await renderUnit(unit, context)] as const),
    );
    for (const [unit, root] of built) roots.set(unit, root);
    fresh = built.map(([, root]) => root);
  }
  return recursive.filter((folder) => !units.some(({ path }) => path === folder));
}

/** Each variable file is an environment. Where one of a folder is asked for, the others are not meant. */
function renderAccessFiles(
  paths: readonly string[],
  skipped: Map<string, string>,
  context: RenderContext,
): Promise<Root[]> {
  const asked = (context.options.variables ?? []).flatMap((input) =>
    "file" in input ? [resolve(context.cwd, input.file)] : [],
  );
  const narrowed = new Set(paths.filter((path) => asked.includes(path)).map(dirname));
  const meant = paths.filter((path) => asked.includes(path) || !narrowed.has(dirname(path)));
  for (const path of paths)
    if (!meant.includes(path)) skipped.set(path, "variable files that no source names");
  return Promise.all(
    meant.map((path) => renderRoot({ path, kind: "access" }, context, (own) => renderPath(path, own))),
  );
}

/** A store gives no objects. Its subfolders may have recipients of their own, and still belong to it. */
function passStores(typed: Typed, context: RenderContext): Promise<Root[]> {
  const lists = pathsOfType(typed, "pass-store");
  const folders = lists.map(dirname);
  const outermost = folders.filter(
    (path) => !folders.some((other) => other !== path && isInside(other, path)),
  );
  return Promise.all(
    outermost.map(async (path) => {
      const own = lists.filter((list) => isInside(path, list));
      const root = await renderRoot({ path, kind: "pass-store" }, context, async ({ files }) => {
        // A list that cannot be read fails the store, or it would pass for one that names nobody.
        for (const list of own) files.read(list);
        return rendered({});
      });
      return { ...root, inputs: new Set([path, ...own]) };
    }),
  );
}
