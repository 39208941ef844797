// Which of the files that a search skips are gaps: those that may hold objects, where something may deploy them.
import { basename, dirname, join } from "node:path";
import { linkTarget } from "../../adapters/files.ts";
import { digestOfPath, digestOfValue } from "../../core/digest.ts";
import { orNothing } from "../../core/files.ts";
import { startOf } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import type { Skip } from "../../model/source.ts";
import type { RenderScope } from "../context.ts";
import { leftOutProblem } from "../stand-ins.ts";
import type { Deployment } from "./deployment.ts";
import { fileTypeOf, folderSkip, isOfInterest } from "./file-types.ts";
import { FIXTURE, LINKS, mayBeFolder, OTHER_REPOSITORY, type Walk } from "./walk.ts";

export interface Searched extends Pick<Walk, "skipped" | "submodules"> {
  readonly top: string;
  readonly deployment: Deployment;
  /** The folders that hold loose manifests. */
  readonly occupied: ReadonlySet<string>;
  /** The paths below this search that the run reads by their own names. */
  readonly named: readonly string[];
}

/** A gap for each such path. */
export function leftOut(search: Searched, scope: RenderScope): Map<string, Gap> {
  const gaps = new Map<string, Gap>();
  for (const [path, why] of search.skipped) {
    const { cause, gap } = why;
    if (!cause || !gap || isNamed(path, why, search)) continue;
    if (!isExposed(path, why, search) || !mayHoldObjects(path, why, search, scope)) continue;
    const shown = scope.files.display(path);
    const basis = basisOf(why.coversFolder ? dirname(path) : path, why, search, scope);
    gaps.set(path, gapAt(startOf(shown), leftOutProblem(shown, gap), { cause, basis }));
  }
  return gaps;
}

/** Whoever names a folder of fixtures, or another repository, has it read. */
function isNamed(path: string, why: Skip, { named }: Searched): boolean {
  return (why === FIXTURE || why === OTHER_REPOSITORY) && named.some((each) => isInside(each, path));
}

function isExposed(path: string, why: Skip, { deployment, occupied }: Searched): boolean {
  const whole = why.coversFolder ? dirname(path) : path;
  const isFolder = why.coversFolder || why === OTHER_REPOSITORY;
  if (why.gap?.where === "anywhere" || (why.gap?.where === "beside" && occupied.has(dirname(whole))))
    return true;
  // These would be read as loose manifests, even in another root's folder, if only they could be.
  const isOpaque = why.cause === "encrypted" || why.cause === "unreadable" || why.cause === "outside";
  return isOpaque ? deployment.reaches(whole, isFolder) : deployment.deploys(whole, isFolder);
}

function mayHoldObjects(
  path: string,
  why: Skip,
  { top, skipped }: Searched,
  { files, sources }: RenderScope,
): boolean {
  // One gap stands for the outermost folder that is skipped whole.
  if (why.coversFolder)
    return folderSkip([basename(path)], sources) === why && !isCovered(path, top, skipped);
  if (why === FIXTURE) {
    const { is } = fileTypeOf(path, sources, files);
    return typeof is === "string" || is.gap !== undefined;
  }
  if (why !== LINKS) return true;
  const real = orNothing(() => files.realPath(path));
  // A folder that the search reads anyway hides nothing.
  if (real) return !isInside(top, real);
  return linkTarget(path) !== undefined && (isOfInterest(path, sources) || mayBeFolder(path));
}

/** Whether a folder further up holds a file of the same name, and is skipped for it. */
function isCovered(mark: string, top: string, skipped: Walk["skipped"]): boolean {
  for (
    let folder = dirname(dirname(mark));
    isInside(top, folder) && folder !== dirname(folder);
    folder = dirname(folder)
  )
    if (skipped.has(join(folder, basename(mark)))) return true;
  return false;
}

function basisOf(path: string, why: Skip, { submodules }: Searched, { files, sources }: RenderScope): string {
  // A chart reads any of its files.
  const isWanted = (name: string): boolean => why.coversFolder === true || isOfInterest(name, sources);
  const content = orNothing(() => files.kind(path)) ? digestOfPath(path, files, isWanted) : "";
  return digestOfValue([content, linkTarget(path) ?? "", submodules.get(path) ?? ""]);
}
