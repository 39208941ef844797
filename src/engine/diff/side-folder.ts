// The folder that a side is read from.
import { mkdirSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { beyondFiles, checkOut } from "../../adapters/checkout.ts";
import type { GitEntry } from "../../adapters/git-history.ts";
import { withScratchFolder } from "../../adapters/scratch.ts";
import type { Files } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import type { SourceRequest } from "../sources.ts";
import { Lacking, lackingError, realOf } from "./partial-clone.ts";
import type { Version } from "./revisions.ts";

export interface SideFolder {
  /** What the side's paths are relative to. */
  readonly cwd: string;
  /** By absolute path: all of a commit, and of the working tree what its files do not tell. */
  readonly entries: ReadonlyMap<string, GitEntry>;
  /** Makes it an error to depend on what the clone lacks, at any path or at those that matter. */
  readonly watch: (files: Files, matters?: (path: string) => boolean) => Files;
}

type Asked = Pick<SourceRequest, "cwd" | "paths" | "variables">;

/** The files of a revision last only as long as the action, whose outcome is void if it needed one that is lacking. */
export function withFolder<T>(
  version: Version,
  asked: Asked,
  action: (folder: SideFolder) => Promise<T>,
): Promise<T> {
  const { name, commit, folder, repository } = version;
  if (!commit || !repository) {
    const entries = repository ? byPath(repository.folder, beyondFiles(repository)) : new Map();
    return action({ cwd: realpathSync.native(folder ?? asked.cwd), entries, watch: (files) => files });
  }
  return withScratchFolder(new Map(), async (scratch) => {
    const written = checkOut(repository, commit, scratch);
    if (!written) throw lackingError("the files", name);
    const inside = join(scratch, repository.isBare ? "" : relative(repository.folder, asked.cwd));
    if (!isConfined(scratch, inside))
      throw new Error(`in ${name}, the working directory is a link that leaves the repository`);
    const [cwd, entries] = [realOf(inside), byPath(scratch, written)];
    const lacking = new Lacking(entries, name);
    for (const path of namedPaths(asked)) lacking.search(resolve(cwd, relative(asked.cwd, path)));
    lacking.refuseNeeded();
    mkdirSync(inside, { recursive: true });
    const watch: SideFolder["watch"] = (files, matters) => lacking.watch(files, matters);
    return action({ cwd, entries, watch }).finally(() => lacking.refuseNeeded());
  });
}

function byPath(top: string, entries: readonly GitEntry[]): Map<string, GitEntry> {
  return new Map(entries.map((entry) => [join(top, entry.path), entry]));
}

function namedPaths({ cwd, paths, variables = [] }: Asked): string[] {
  const files = variables.flatMap((input) => ("file" in input ? input.file : []));
  return [...(paths?.length ? paths : ["."]), ...files].map((path) => resolve(cwd, path));
}

/** Whether what exists of a path stays in a folder, after links. */
export function isConfined(folder: string, path: string): boolean {
  return isInside(folder, realOf(path));
}
