// Kustomizations, generators and Terraform modules: the sources that can include one another.
import { dirname, join } from "node:path";
import type { Files } from "../../core/files.ts";
import type { RenderContext } from "../../model/context.ts";
import { kustomizationNames } from "../../sources/kustomize/kustomization.ts";
import type { Root } from "../../model/fleet.ts";
import { renderPath } from "../render.ts";
import type { FileType } from "./file-types.ts";
import { generatorUnit, kustomizationUnit, terraformUnit, type Unit } from "./includes.ts";
import { renderRoot } from "./root.ts";

export type Typed = ReadonlyMap<string, FileType>;

export interface UnitRoots {
  readonly roots: Map<Unit, Root>;
  readonly units: readonly Unit[];
  /** Every file that is a root's own, or a fragment of one. */
  readonly claimed: Set<string>;
  /** The files that only an unused Component includes. */
  readonly unused: ReadonlySet<string>;
}

export function pathsOfType(typed: Typed, kind: FileType["is"]): string[] {
  return [...typed].filter(([, { is }]) => is === kind).map(([path]) => path);
}

export async function renderUnits(typed: Typed, context: RenderContext): Promise<UnitRoots> {
  const units = await findUnits(typed, context.files);
  const { tops, claimed, unused } = chooseTops(units);
  const built = await Promise.all(tops.map(async (unit) => [unit, await renderUnit(unit, context)] as const));
  const roots = new Map(built);
  for (const [unit, root] of built) {
    const others = [...roots.values()].filter((other) => other !== root);
    if (isFragment(unit, root, others, context.files)) roots.delete(unit);
    for (const input of root.inputs) claimed.add(input);
  }
  return { roots, units, claimed, unused };
}

export function renderUnit(unit: Unit, context: RenderContext): Promise<Root> {
  return renderRoot(unit, context, async (own) =>
    // A folder may hold both a kustomization and a module.
    unit.kind === "terraform"
      ? (await import("../../sources/terraform/render.ts")).renderTerraformFolder(unit.path, own)
      : renderPath(unit.path, own),
  );
}

async function findUnits(typed: Typed, files: Files): Promise<Unit[]> {
  const folders = (kind: FileType["is"]): string[] => [...new Set(pathsOfType(typed, kind).map(dirname))];
  const kustomizations = folders("kustomization").map((folder) => kustomizationUnit(folder, files));
  const listed = new Set(kustomizations.flatMap(({ includes }) => includes));
  const generators = pathsOfType(typed, "generator")
    .filter((path) => !listed.has(files.realPath(path)))
    .flatMap((path) => generatorUnit(path, files) ?? []);
  const modules = await Promise.all(folders("terraform").map((folder) => terraformUnit(folder, files)));
  return [...kustomizations, ...generators, ...modules];
}

function chooseTops(units: readonly Unit[]): { tops: Unit[]; claimed: Set<string>; unused: Set<string> } {
  const includes = new Map<string, readonly string[]>();
  for (const unit of units) includes.set(unit.path, [...(includes.get(unit.path) ?? []), ...unit.includes]);
  const reach = (from: readonly Unit[]): Set<string> => {
    const reached = new Set(from.map(({ path }) => path));
    for (const path of reached) for (const next of includes.get(path) ?? []) reached.add(next);
    return reached;
  };
  const included = new Set([...includes.values()].flat());
  const outermost = units.filter(({ path }) => !included.has(path));
  const tops = outermost.filter(({ isComponent }) => !isComponent);
  const unused = reach(outermost.filter(({ isComponent }) => isComponent));
  let claimed = reach(tops);
  // Sources that include each other in a ring have no outermost one. Building any of them reports the ring.
  for (const unit of units) {
    if (claimed.has(unit.path) || unused.has(unit.path)) continue;
    tops.push(unit);
    claimed = reach(tops);
  }
  return { tops, claimed, unused };
}

/** Some includes show only in the rendering: configs built by a kustomization, and linked Terraform files. */
function isFragment({ kind, path }: Unit, root: Root, others: readonly Root[], files: Files): boolean {
  const isRead = (file: string): boolean => others.some(({ inputs }) => inputs.has(file));
  if (kind === "generator") return isRead(path);
  if (kind === "kustomization")
    return kustomizationNames(path, files).some((name) => isRead(join(path, name)));
  // A module that others link to may be an environment itself, so it counts unless it cannot stand alone.
  const own = [...root.inputs].filter((input) => dirname(input) === path && input.endsWith(".tf"));
  return root.status === "failed" && own.length > 0 && own.every(isRead);
}
