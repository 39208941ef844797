// A root may lie with files of values, one for each environment. A review that is told of none reads them all.
import { relative } from "node:path";
import { orNothing } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import { variableFilesIn } from "../../model/context.ts";
import type { Root } from "../../model/fleet.ts";
import { rootKindOf } from "../../model/source.ts";
import { contextOf } from "../context.ts";
import type { ReadTarget } from "../targets.ts";
import type { Discovered } from "./discover.ts";
import { renderRoot, type RootScope } from "./root.ts";
import { walk } from "./walk.ts";

/** Puts a root for each environment in the place of every root that has some. A file that a target names is that one's. */
export async function withEnvironments(
  found: Discovered,
  scope: RootScope,
  targets: readonly ReadTarget[],
): Promise<Discovered> {
  const { isReview, variables = [] } = scope.options;
  if (!isReview || variables.some((input) => "file" in input)) return found;
  const named = targets.flatMap((target) => variableFilesIn(target.variables, scope.cwd));
  const roots = await Promise.all(found.roots.map((root) => environmentsOf(root, found, scope, named)));
  return { ...found, roots: roots.flat() };
}

async function environmentsOf(
  root: Root,
  found: Discovered,
  scope: RootScope,
  named: readonly string[],
): Promise<Root[]> {
  const row = scope.sources.find((each) => rootKindOf(each) === root.kind);
  const source = await row?.load();
  if (!source?.environments || orNothing(() => scope.files.kind(root.location)) !== "directory")
    return [root];
  const folder = scope.files.realPath(root.location);
  const below = (found.paths ?? (await walk(folder, scope)).paths).filter((path) => isInside(folder, path));
  const free = below.filter(
    (path) =>
      !root.inputs.has(path) &&
      !named.includes(path) &&
      !found.roots.some(({ location }) => location === path),
  );
  const { files, needsOne } = source.environments(folder, free, contextOf(scope));
  if (files.length === 0) return [root];
  const others = files.map(async (file): Promise<Root> => {
    // Values that the user gave stay the strongest.
    const options = { ...scope.options, variables: [{ file }, ...(scope.options.variables ?? [])] };
    const own = await renderRoot({ source: row?.id, path: root.location }, root.kind, { ...scope, options });
    return { ...own, environment: { name: relative(folder, file).replaceAll("\\", "/"), file } };
  });
  return [
    ...(needsOne ? [] : [{ ...root, environment: { name: "defaults" } }]),
    ...(await Promise.all(others)),
  ];
}
