// The files that no other source uses.
import { dirname } from "node:path";
import { orNothing } from "../../core/files.ts";
import { append } from "../../core/groups.ts";
import { isInside } from "../../core/paths.ts";
import type { Root } from "../../model/fleet.ts";
import { combine } from "../../model/rendered.ts";
import {
  rootKindOf,
  type Attempt,
  type LooseFile,
  type Package,
  type Skip,
  type SourceRow,
} from "../../model/source.ts";
import { placeOf, renderRoot, withStatus, type RootScope } from "./root.ts";

export interface OpenPackage extends Package {
  readonly row: SourceRow;
}

/** The source that takes any file. */
export function plainSource({ sources }: Pick<RootScope, "sources">): SourceRow {
  return sources.at(-1) as SourceRow;
}

/** Renders a file as a root of its own, or says why it is none after all. */
export async function renderLooseFile(
  path: string,
  file: Omit<LooseFile, "text">,
  scope: RootScope,
): Promise<Root | Skip> {
  const row = plainSource(scope);
  const root = await renderRoot({ path }, rootKindOf(row), scope);
  const text = orNothing(() => scope.files.read(path).text);
  // A file that cannot be read may be anything.
  if (text === undefined || root.facts?.length) return root;
  const sifted = (await row.load()).sift?.(root, { ...file, text }) ?? root;
  return "reason" in sifted ? sifted : { ...root, ...sifted };
}

export interface Grouping {
  readonly packages: readonly OpenPackage[];
  /** Folders that a GitOps tool syncs with everything below them. */
  readonly synced: readonly string[];
  /** The folders that are roots already. Loose files there stay roots of their own. */
  readonly taken: ReadonlySet<string>;
}

/** Joins files into roots: by outermost package, else by innermost synced folder, else by folder. */
export function groupLooseFiles(
  loose: ReadonlyMap<string, Attempt>,
  { packages, synced, taken }: Grouping,
  scope: RootScope,
): Root[] {
  const byDepth = packages.map(({ folder }) => folder).toSorted((a, b) => a.length - b.length);
  const packageOf = (path: string): string | undefined => byDepth.find((folder) => isInside(folder, path));
  const holders = synced.toSorted((a, b) => b.length - a.length);
  const groups = new Map<string, Attempt[]>(byDepth.map((folder) => [packageOf(folder) ?? folder, []]));
  for (const [path, root] of loose) {
    const folder = packageOf(path) ?? holders.find((holder) => isInside(holder, path)) ?? dirname(path);
    const home = taken.has(folder) && !byDepth.includes(folder) ? path : folder;
    append(groups, home, root);
  }
  return [...groups].map(([home, members]) => {
    const own = packages.filter(({ folder }) => packageOf(folder) === home);
    const inputs = new Set([home, ...[...own, ...members].flatMap((part) => [...part.inputs])]);
    const place = placeOf(home, rootKindOf(own[0]?.row ?? plainSource(scope)), scope);
    return withStatus({ ...combine([...own, ...members]), ...place, inputs }, scope.features);
  });
}
