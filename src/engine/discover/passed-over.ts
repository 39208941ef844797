// A root that lists folders passes over what a checkout lacks, as if the files had been removed.
import { dirname } from "node:path";
import { linkTarget } from "../../adapters/files.ts";
import { submodulesOf } from "../../adapters/git.ts";
import { sparsePaths } from "../../adapters/partial-checkout.ts";
import { orNothing } from "../../core/files.ts";
import { startOf } from "../../core/origin.ts";
import type { Root } from "../../model/fleet.ts";
import { gapAt } from "../../model/gap.ts";
import { rootKindOf, type Skip } from "../../model/source.ts";
import { leftOutProblem } from "../stand-ins.ts";
import { isOfInterest } from "./file-types.ts";
import { withStatus, type RootScope } from "./root.ts";
import { LINKS, OTHER_REPOSITORY, SPARSE } from "./walk.ts";

/** The same roots, with a gap for each such path. One that is not complete has said enough. */
export async function withPassedOver(roots: readonly Root[], scope: RootScope): Promise<Root[]> {
  const { files, env, sources, features } = scope;
  const isThere = (path: string): boolean => orNothing(() => files.kind(path)) !== undefined;
  const nearest = (path: string): string =>
    isThere(path) || path === files.root ? path : nearest(dirname(path));
  const [sparse, submodules] = await Promise.all([
    sparsePaths(files.root, env),
    submodulesOf(files.root, env),
  ]);
  const absent = [
    ...sparse
      .filter((path) => path === files.root || isOfInterest(path, sources))
      .map((path): [string, Skip] => [path, SPARSE]),
    ...[...submodules.keys()]
      .filter((path) => !orNothing(() => files.list(path))?.length)
      .map((path): [string, Skip] => [path, OTHER_REPOSITORY]),
  ];
  const isBrokenLink = (path: string): boolean =>
    !isThere(path) && isOfInterest(path, sources) && linkTarget(path) !== undefined;
  return roots.map((root) => {
    if (root.status !== "complete") return root;
    const { inputs } = root;
    const row = sources.find((each) => rootKindOf(each) === root.kind);
    const wouldRead = (path: string): boolean =>
      path === files.root ||
      inputs.has(path) ||
      inputs.has(row?.mayMatch?.(path) ? nearest(dirname(path)) : dirname(path));
    const unread = [
      ...absent.filter(([path]) => wouldRead(path)),
      ...[...inputs].filter(isBrokenLink).map((path): [string, Skip] => [path, LINKS]),
    ];
    const gaps = unread.flatMap(([path, { gap }]) => {
      const shown = files.display(path);
      return gap ? gapAt(startOf(shown), leftOutProblem(shown, gap), { cause: "outside" }) : [];
    });
    return gaps.length > 0 ? withStatus({ ...root, gaps }, features) : root;
  });
}
