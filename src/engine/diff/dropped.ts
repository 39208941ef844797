import { relative, resolve } from "node:path";
import { orNothing, type Files } from "../../core/files.ts";
import { groupBy } from "../../core/groups.ts";
import { isInside } from "../../core/paths.ts";
import { someOf } from "../../core/words.ts";
import type { Fleet } from "../../model/fleet.ts";
import type { ReadTarget } from "../targets.ts";

export interface DroppedSource {
  readonly path: string;
  /** The paths of its roots. */
  readonly roots: readonly string[];
}

interface ReadSide {
  readonly cwd: string;
  readonly files: Files;
  readonly targets: readonly ReadTarget[];
  readonly fleet: Fleet;
}

/** The base's sources that the head still holds and no longer names, as they lie in the head. */
export function droppedTargets(base: ReadSide, head: ReadSide): ReadTarget[] {
  const moved = (path: string): string => resolve(head.cwd, relative(base.cwd, path));
  const isNamed = (path: string): boolean => head.targets.some((own) => isInside(own.path, path));
  return base.targets
    .map((target) => ({
      ...target,
      path: moved(target.path),
      variables: target.variables.map((input) =>
        "file" in input ? { file: moved(resolve(base.cwd, input.file)) } : input,
      ),
      repository: head.files.root,
      isNamed: false,
      isFallback: true,
    }))
    .filter(({ path }) => !isNamed(path) && orNothing(() => head.files.kind(path)));
}

/** What the head gains by being read with those targets too. */
export function droppedSources(
  targets: readonly ReadTarget[],
  head: ReadSide,
  wider: Fleet,
): DroppedSource[] {
  const known = new Set(head.fleet.roots.map(({ path }) => path));
  const added = wider.roots.filter(({ path }) => !known.has(path));
  const byTarget = groupBy(
    added,
    ({ location }) => targets.find(({ path }) => isInside(path, location))?.path ?? location,
  );
  return [...byTarget].map(([path, own]) => {
    const roots = own.map((root) => root.path);
    // Without a config, the base read its whole folder.
    return { path: path === head.cwd ? someOf(roots) : head.files.display(path), roots };
  });
}
