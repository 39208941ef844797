import { isUtf8 } from "node:buffer";
import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  type Dirent,
  type Stats,
} from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { FileError, notUtf8, type FileKind, type Files } from "../core/files.ts";
import { inMebibytes, LIMITS } from "../core/limits.ts";
import { byBytes } from "../core/order.ts";
import { isInside } from "../core/paths.ts";
import { didYouMean } from "../core/suggest.ts";
import { fileSource, type TextSource } from "../core/text-source.ts";

/** CI systems keep the checkout's token in `.git/config`, and no commit can hold a file there. */
const GIT_FOLDER = /(^|[/\\])\.git[/\\]/i;

interface Entry {
  readonly real: string;
  /** Undefined when nothing is there. */
  readonly kind: FileKind | undefined;
  readonly size: number;
}

/**
 * The folder that sources reached from `path` must stay in: its Git top level; outside Git, the
 * working directory if that holds it; else its own folder.
 */
export function repositoryOf(path: string, cwd: string): string {
  const own = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);
  const folder = existsSync(own) ? realpathSync.native(own) : own;
  for (let candidate = folder; ; candidate = dirname(candidate)) {
    if (existsSync(join(candidate, ".git"))) return candidate;
    if (candidate === dirname(candidate)) return isInside(cwd, folder) ? cwd : folder;
  }
}

/** The disk, confined to `root` apart from the `named` files. What it learns of a path is kept for its lifetime. */
export function openFiles(root: string, cwd: string, named: readonly string[] = []): Files {
  const entries = new Map<string, Entry>();
  const display = (path: string): string => displayPath(path, cwd);

  /** Resolves links one folder at a time, so that a file in a known folder costs one system call. */
  function inspect(path: string): Entry {
    let entry = entries.get(path);
    if (!entry) {
      const parent = dirname(path);
      const realParent = parent === path ? parent : inspect(parent).real;
      entry = describe(realParent === parent ? path : join(realParent, basename(path)));
      entries.set(path, entry);
    }
    return entry;
  }

  function confined(path: string): Entry {
    const entry = entries.get(path) ?? attempt(path, () => inspect(resolve(path)));
    const isOwn = isInside(root, entry.real);
    if ((isOwn && !GIT_FOLDER.test(entry.real.slice(root.length))) || named.includes(path)) return entry;
    const where = isOwn ? "among Git's own files" : `outside the repository (${display(root)})`;
    throw new FileError({
      rule: "source/outside-repository",
      message: `${display(path)} is ${where}`,
      hint: "move it into the repository; outside Git, run from a folder that holds every source",
    });
  }

  function existing(path: string): Entry {
    const entry = confined(path);
    if (entry.kind) return entry;
    const parent = inspect(dirname(resolve(path)));
    const canList = parent.kind === "directory" && isInside(root, parent.real);
    throw new FileError({
      rule: "source/missing-file",
      // An address written where a path belongs may carry a password.
      message: `${display(path).replace(/:\/[^/]*@/, ":/…@")} does not exist`,
      hint: didYouMean(basename(path), canList ? list(parent.real) : [], "create it, or correct the path"),
    });
  }

  function attempt<T>(path: string, action: () => T): T {
    try {
      return action();
    } catch (cause) {
      const message = `${display(path)} cannot be read (${(cause as NodeJS.ErrnoException).code})`;
      const hint = "check the path, its permissions and any symbolic link on the way";
      throw new FileError({ rule: "source/unreadable", message, hint }, { cause });
    }
  }

  function list(directory: string): string[] {
    const { real } = existing(directory);
    if (basename(real) === ".git") return [];
    const found = attempt(directory, () => readdirSync(real, { withFileTypes: true }));
    const lost = found.find((entry) => isLostSource(real, entry));
    if (!lost) return found.map(({ name }) => name).toSorted(byBytes);
    const message = `the name of ${display(join(directory, lost.name))} is not UTF-8`;
    throw new FileError({ rule: "source/encoding", message, hint: "rename it" });
  }

  function readBytes(path: string): Uint8Array {
    // A named file may be a pipe, such as the shell's <(…), which has no path of its own.
    if (named.includes(path) && !confined(path).kind && existsSync(path)) return readFileSync(path);
    const { real, size } = existing(path);
    refuseOversized(display, path, size);
    return attempt(path, () => readFileSync(real));
  }

  return {
    root,
    display,
    list,
    readBytes,
    kind: (path) => confined(path).kind,
    realPath: (path) => existing(path).real,
    read: (path) => decodeText(display(path), readBytes(path)),
  };
}

/** Where a symbolic link says that it leads. Undefined for anything else. */
export function linkTarget(path: string): string | undefined {
  return statOrNothing(lstatSync, path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
}

/** Node lists a name that is not UTF-8 with U+FFFD in it, and then finds nothing under that name. */
function isLostSource(folder: string, entry: Dirent): boolean {
  if (!entry.name.includes("\uFFFD")) return false;
  const mayBeSource = !entry.isFile() || /\.(ya?ml|json|tf|tofu|tfvars|gpg)$/i.test(entry.name);
  return mayBeSource && !statOrNothing(lstatSync, join(folder, entry.name));
}

function describe(path: string): Entry {
  const own = statOrNothing(lstatSync, path);
  const stats = own?.isSymbolicLink() ? statOrNothing(statSync, path) : own;
  // Pipes and devices count as absent: reading one from a stranger's folder could block for ever.
  if (!stats?.isFile() && !stats?.isDirectory()) return { real: path, kind: undefined, size: 0 };
  const real = stats === own ? path : realpathSync.native(path);
  return { real, kind: stats.isFile() ? "file" : "directory", size: stats.size };
}

function statOrNothing(stat: typeof statSync, path: string): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

function displayPath(path: string, cwd: string): string {
  const shown = path.startsWith(cwd + sep) ? path.slice(cwd.length + 1) : relative(cwd, path) || ".";
  return sep === "/" ? shown : shown.replaceAll(sep, "/");
}

function refuseOversized(display: (path: string) => string, path: string, size: number): void {
  if (size <= LIMITS.fileBytes) return;
  throw new FileError({
    rule: "source/limit",
    message: `${display(path)} is larger than the limit of ${inMebibytes(LIMITS.fileBytes)}`,
    hint: "split it into several files",
  });
}

/** UTF-8, or UTF-16 with a byte-order mark, as kubectl reads them. Throws a `FileError` at any other byte. */
export function decodeText(file: string, bytes: Uint8Array): TextSource {
  const source = fileSource(file, legacyHookDecode(bytes));
  const bad = source.text.indexOf("\uFFFD");
  // The character may also be written there on purpose.
  if (bad >= 0 && !isUtf8(bytes)) throw notUtf8(source.positionAt(bad));
  return getBOMEncoding(bytes)?.startsWith("utf-16") ? { ...source, isUtf16: true } : source;
}
