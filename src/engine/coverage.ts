import { orNothing } from "../core/files.ts";
import { groupBy } from "../core/groups.ts";
import { byBytes } from "../core/order.ts";
import { isInside } from "../core/paths.ts";
import type { Skipped } from "../model/fleet.ts";
import type { Skip } from "../model/source.ts";
import type { RenderScope } from "./context.ts";
import { fileTypeOf } from "./discover/file-types.ts";
import { walk } from "./discover/walk.ts";
import type { Sources } from "./sources.ts";

/** What lies in the folders that were asked about, and was not read. */
export async function skippedFiles(sources: Sources): Promise<Skipped[]> {
  const { scope, configs, sent } = sources;
  if (!scope) return [];
  const read = new Set([...configs, ...sent.map(({ root }) => root)].flatMap(({ inputs }) => [...inputs]));
  const isOnlyConsulted = (why: Skip): boolean => scope.sources.some((row) => row.onlyConsults === why);
  const skipped = new Map([...(await passedOver(sources, read, scope)), ...sources.skipped]);
  const groups = groupBy(
    [...skipped].filter(([path, why]) => !read.has(path) || isOnlyConsulted(why)),
    ([, { reason }]) => reason,
  );
  return [...groups]
    .map(([reason, entries]) => ({
      reason,
      files: entries.map(([path]) => scope.files.display(path)).toSorted(byBytes),
      cause: entries[0][1].cause,
    }))
    .toSorted((a, b) => b.files.length - a.files.length || byBytes(a.reason, b.reason));
}

/** A config's sources, or a folder that is a root, may leave out other sources beside them. */
async function passedOver(
  { configs, asked, searched }: Sources,
  read: ReadonlySet<string>,
  scope: RenderScope,
): Promise<[string, Skip][]> {
  const { files } = scope;
  const isSearched = (path: string): boolean => searched.some((folder) => isInside(folder, path));
  const folders = asked.filter(
    (path) => !isSearched(path) && orNothing(() => files.kind(path)) === "directory",
  );
  const walks = await Promise.all(folders.map((folder) => walk(files.realPath(folder), scope)));
  const reason =
    configs.length > 0 ? "not used by the sources of fleetward.yaml" : "not used by the root that was named";
  return walks
    .flatMap(({ paths }) => paths)
    .filter((path) => !read.has(path) && !isSearched(path))
    .filter((path) => typeof fileTypeOf(path, scope.sources, files).is === "string")
    .map((path) => [path, { reason, cause: "skipped" }]);
}
