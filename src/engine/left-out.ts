// What `build` and `apply` must not pass over in silence. Whoever prunes by their output deletes what it
// lacks, so a file that may hold objects, and was not read, is unknown.
import { lstatSync } from "node:fs";
import { basename, dirname } from "node:path";
import { absentPaths, type Absent } from "../adapters/partial-checkout.ts";
import type { Files } from "../core/files.ts";
import { warningAt, type Finding } from "../core/finding.ts";
import { startOf, type Sourced } from "../core/origin.ts";
import { isInside } from "../core/paths.ts";
import { isComplete, type Rendered } from "../model/rendered.ts";
import { isTerraformFile } from "../sources/terraform/modules/file-names.ts";
import type { RenderContext } from "../model/context.ts";
import type { Discovered } from "./discover/discover.ts";
import { isOfInterest } from "./discover/file-types.ts";
import { orNothing } from "./discover/repository.ts";
import type { Root } from "../model/fleet.ts";
import type { Sources } from "./sources.ts";

/** What one source gave, and the clusters that it goes to. Undefined means every cluster. */
export interface Reading extends Discovered {
  readonly context: RenderContext;
  readonly to: ReadonlySet<string> | undefined;
}

/** An absolute path that was not read, and why. */
export type Unread = readonly [path: string, reason: string];

/** An unknown for each such file of the sources whose clusters matter. */
export async function leftOut(
  { readings, sent }: Sources,
  matters: (to: Reading["to"]) => boolean = () => true,
): Promise<Finding[]> {
  const chosen = readings.filter(({ to }) => matters(to));
  // Another source may name a file that this one's search passed over.
  const used = sent.filter(({ to }) => matters(to)).map(({ root }) => root);
  const isRead = (path: string): boolean =>
    used.some(({ inputs, context }) => inputs.has(path) && isThere(path, context.files));
  const absences = new Map<string, Absent>();
  const unknowns: Finding[] = [];
  for (const reading of chosen) {
    const { files, env } = reading.context;
    const absent = absences.get(files.root) ?? (await absentPaths(files.root, env));
    absences.set(files.root, absent);
    const skipped =
      reading.folder === undefined ? [] : (await import("./discover/unread.ts")).unreadIn(reading, files);
    const unread = new Map([
      ...skipped.filter(([path]) => !isRead(path)),
      ...reading.roots.filter(isComplete).flatMap(brokenLinksOf),
      ...notCheckedOut(absent, reading),
    ]);
    for (const [path, reason] of unread) unknowns.push(unknownAt(files.display(path), reason));
  }
  return unknowns;
}

/** A root's objects, without the policies that lack some of theirs: a hub would prune or stop enforcing those. */
export function wholeObjects(root: Rendered): readonly Sourced[] {
  if (isComplete(root)) return root.objects;
  return root.objects.filter(
    ({ object, origin }) => object.kind !== "Policy" || !origin(["kind"]).lacksParts,
  );
}

function unknownAt(file: string, reason: string): Finding {
  return warningAt(startOf(file), {
    rule: "source/left-out",
    message: `this may hold objects, but was not read (${reason})`,
    hint: "unlock, fetch or render it; if it is not for a cluster, move it away, or name PATHs that leave it out",
  });
}

function isThere(path: string, files: Files): boolean {
  return orNothing(() => files.kind(path)) !== undefined;
}

/** A pattern or a folder listing passes over a link to nothing, as if the file had been removed. */
function brokenLinksOf({ inputs, context: { files } }: Root): Unread[] {
  const isLink = (path: string): boolean =>
    orNothing(() => files.kind(dirname(path))) === "directory" &&
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  return [...inputs]
    .filter((path) => !isThere(path, files) && isOfInterest(path) && isLink(path))
    .map((path) => [path, "symbolic links to nothing or out of the repository"]);
}

function notCheckedOut({ sparse, submodules, isUnsure }: Absent, reading: Reading): Unread[] {
  if (isUnsure)
    return [[reading.context.files.root, "a sparse checkout, and Git could not list what it lacks"]];
  return [
    ...sparse.filter(isOfInterest).map((path): Unread => [path, "outside the sparse checkout"]),
    ...submodules.map((path): Unread => [path, "a submodule that is not checked out"]),
  ].filter(([path]) => wouldRead(reading, path));
}

/** Whether a search, or a root that lists folders, would have come across a path had it been there. */
function wouldRead({ folder, roots, context: { files } }: Reading, path: string): boolean {
  if (folder !== undefined) return isInside(files.realPath(folder), path);
  let above = dirname(path);
  while (!isThere(above, files) && above !== files.root) above = dirname(above);
  // Only a module's patterns reach into folders that it does not name.
  const mayMatch = (kind: Root["kind"]): boolean => kind === "terraform" && !isTerraformFile(basename(path));
  return roots.some(
    ({ kind, inputs }) =>
      inputs.has(path) || inputs.has(dirname(path)) || (mayMatch(kind) && inputs.has(above)),
  );
}
