import { groupBy } from "../core/groups.ts";
import { byBytes } from "../core/order.ts";
import { isInside } from "../core/paths.ts";
import type { RenderContext } from "../model/context.ts";
import { fileTypeOf, ONLY_CONSULTED } from "./discover/file-types.ts";
import { orNothing } from "./discover/repository.ts";
import { walk } from "./discover/walk.ts";
import type { Skipped } from "../model/fleet.ts";
import type { Sources } from "./sources.ts";

/** What lies in the folders that were asked about, and was not read. */
export async function skippedFiles(sources: Sources): Promise<Skipped[]> {
  const { context, configs, sent } = sources;
  if (!context) return [];
  const read = new Set([...configs, ...sent.map(({ root }) => root)].flatMap(({ inputs }) => [...inputs]));
  const skipped = new Map([...(await passedOver(sources, read, context)), ...sources.skipped]);
  const groups = groupBy(
    [...skipped].filter(([path, reason]) => !read.has(path) || reason === ONLY_CONSULTED),
    ([, reason]) => reason,
  );
  return [...groups]
    .map(([reason, entries]) => ({
      reason,
      files: entries.map(([path]) => context.files.display(path)).toSorted(byBytes),
    }))
    .toSorted((a, b) => b.files.length - a.files.length || byBytes(a.reason, b.reason));
}

/** A config's sources, or a folder that is a root, may leave out other sources beside them. */
async function passedOver(
  { configs, asked, searched }: Sources,
  read: ReadonlySet<string>,
  context: RenderContext,
): Promise<[string, string][]> {
  const { files } = context;
  const isSearched = (path: string): boolean => searched.some((folder) => isInside(folder, path));
  const folders = asked.filter(
    (path) => !isSearched(path) && orNothing(() => files.kind(path)) === "directory",
  );
  const walks = await Promise.all(folders.map((folder) => walk(files.realPath(folder), context)));
  const reason =
    configs.length > 0 ? "not used by the sources of fleetward.yaml" : "not used by the root that was named";
  return walks
    .flatMap(({ paths }) => paths)
    .filter((path) => !read.has(path) && !isSearched(path))
    .filter((path) => fileTypeOf(path, () => orNothing(() => files.read(path).text) ?? "").is !== "skipped")
    .map((path) => [path, reason]);
}
