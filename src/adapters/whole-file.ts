import {
  appendFileSync,
  existsSync,
  fstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { cannotWrite, realLocation, refuseLinkedOutput } from "./output-path.ts";

type Contents = readonly (readonly [path: string, text: string])[];

/** The names of open descriptors, which may well lead to a plain file, such as a CI job's log. */
const DESCRIPTOR = /^\/(dev\/(stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/** Whether a path is a device, a pipe or a descriptor. Such a one is added to, and never replaced. */
export function isStream(path: string): boolean {
  if (DESCRIPTOR.test(path)) return true;
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Whether the shell has redirected standard output or standard error to this file. */
export function takesOwnOutput(path: string): boolean {
  const file = statSync(path, { bigint: true, throwIfNoEntry: false });
  return [1, 2]
    .map((fd) => fstatSync(fd, { bigint: true }))
    .some(({ dev, ino }) => dev === file?.dev && ino === file.ino);
}

/** The text that writing to a path would replace. Undefined when nothing is there. */
export function textAt(path: string): string | undefined {
  return existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

/** Writes files that the user named, creating their folders. A link outside any repository is followed. */
export function writeWholeFiles(files: Contents): void {
  for (const [path] of files) refuseLinkedOutput(path);
  const plain = files.filter(([path]) => !isStream(path));
  replaceFiles(plain.map(([path, text]) => [realLocation(path), text]));
  for (const [path, text] of files) if (isStream(path)) writing(path, () => appendFileSync(path, text));
}

/**
 * Writes every file beside its path, and only then renames them, in the order given. So no reader sees a
 * part, and a full disk leaves all the earlier files as they were.
 */
export function replaceFiles(files: Contents, mode?: number): void {
  const staged: (readonly [aside: string, path: string])[] = [];
  try {
    for (const [path, text] of files) {
      const aside = join(dirname(path), `.fleetward-${crypto.randomUUID()}.tmp`);
      writing(path, () => mkdirSync(dirname(path), { recursive: true }));
      staged.push([aside, path]);
      // Created afresh, so that it has its mode from the first byte and follows no link.
      writing(path, () => writeFileSync(aside, text, { mode, flag: "wx" }));
    }
    for (const [aside, path] of staged) writing(path, () => renameSync(aside, path));
  } finally {
    for (const [aside] of staged) rmSync(aside, { force: true });
  }
}

/** Writes a file where there is none, or leaves none: half of one would pass for the whole. */
export function createFile(path: string, text: string): void {
  writing(path, () => writeFileSync(path, "", { flag: "wx" }));
  try {
    replaceFiles([[path, text]]);
  } catch (error) {
    rmSync(path);
    throw error;
  }
}

function writing(path: string, action: () => unknown): void {
  try {
    action();
  } catch (cause) {
    throw cannotWrite(path, cause);
  }
}
