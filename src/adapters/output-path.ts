import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isInside } from "../core/paths.ts";
import { isGitTop } from "./git.ts";

/**
 * Throws if a path inside a Git checkout passes through a symbolic link there. A pull request can commit
 * one under the name of CI's report, and would then choose which file is overwritten.
 */
export function refuseLinkedOutput(path: string): void {
  let link: string | undefined;
  for (let part = resolve(path); part !== dirname(part); part = dirname(part)) {
    if (isLink(part)) link = part;
    if (link && isGitTop(dirname(part)))
      throw new Error(
        `${link} is a symbolic link in a repository, so nothing is written there; name the real path`,
      );
  }
}

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** Where an absolute path leads, through every link. Neither it nor a link's target need exist. */
export function realLocation(path: string, linksLeft = MOST_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const folder = realLocation(parent, linksLeft);
    return isLink(path) && linksLeft > 0
      ? realLocation(resolve(folder, readlinkSync(path)), linksLeft - 1)
      : join(folder, basename(path));
  }
}

/** Equal for two paths to one file, whether by a link, a hard link or another letter case. */
export function fileIdentity(path: string): string {
  if (!existsSync(path)) return realLocation(path);
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

/** Whether writing one of two files would undo or prevent the other. */
export function areInConflict(a: string, b: string): boolean {
  const [realA, realB] = [realLocation(a), realLocation(b)];
  return isInside(realA, realB) || isInside(realB, realA) || fileIdentity(a) === fileIdentity(b);
}

/** Throws unless a file can be put at the path, so that no work is done that cannot be kept. */
export function checkWritable(path: string): void {
  refuseLinkedOutput(path);
  const real = realLocation(path);
  let folder = dirname(real);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory()) throw new Error(`${path} cannot be written (${folder} is a file)`);
  let isFolder: boolean | undefined;
  try {
    accessSync(folder, constants.W_OK);
    isFolder = statSync(real, { throwIfNoEntry: false })?.isDirectory();
  } catch (cause) {
    throw cannotWrite(path, cause);
  }
  if (isFolder) throw new Error(`${path} cannot be written (it is a folder)`);
}

export function cannotWrite(path: string, cause: unknown): Error {
  return new Error(`${path} cannot be written (${(cause as NodeJS.ErrnoException).code})`, { cause });
}

/** Creates a folder that the user named for output, with its parents. */
export function makeOutputFolder(path: string, mode?: number): void {
  refuseLinkedOutput(path);
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const why = code === "EEXIST" || code === "ENOTDIR" ? "a file is in the way" : code;
    throw new Error(`the folder ${path} cannot be created (${why})`, { cause });
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    // Whatever is wrong with the path, writing to it will say so.
    return false;
  }
}
