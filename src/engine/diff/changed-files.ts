import { resolve } from "node:path";
import { listFiles } from "../../adapters/checkout.ts";
import type { GitEntry } from "../../adapters/git-history.ts";
import { orNothing } from "../../core/files.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import { both, type Both } from "../../model/diff/sides.ts";
import { inputsOf } from "../../model/fleet.ts";
import type { Side } from "./sides.ts";

/** The files that differ by more than their line endings: those asked about, and any other that a source reads. */
export function changedFiles(sides: Both<Side>): Set<string> {
  const submodules = unseenSubmodules(sides);
  const listed = both((side) => listingOf(sides[side], submodules));
  const read = Object.values(sides).flatMap((side) => [
    ...side.configFiles,
    ...side.fleet.roots.flatMap(inputsOf),
  ]);
  const differs = (file: string): boolean => {
    const entries = both((side) => entryOf(sides[side], file));
    if (Object.values(entries).some((entry) => entry?.isLacking))
      return entries.base?.id !== entries.head?.id;
    const [before, after] = [listed.base.get(file), listed.head.get(file)];
    if (typeof before === "string" || typeof after === "string") {
      if (before !== after) return true;
    }
    const [old, now] = [bytesOf(sides.base, file), bytesOf(sides.head, file)];
    if (!old || !now) return old !== now || before !== after;
    return !old.equals(now) && withoutReturns(old) !== withoutReturns(now);
  };
  const all = new Set([...listed.base.keys(), ...listed.head.keys(), ...read]);
  return new Set([...all].filter(differs).toSorted(byBytes));
}

/** A submodule that cannot be compared is listed in place of its files, and what is left out as if it were there. */
function listingOf(
  { scope, ignored, files, entries, cwd }: Side,
  submodules: readonly string[],
): Map<string, number | string> {
  const closed = submodules.map((file) => resolve(cwd, file));
  const leftOut = [...entries].flatMap(([path, { kind, isLacking }]) =>
    isLacking && kind !== "submodule" ? path : [],
  );
  const unlisted = new Set([...ignored, ...closed]);
  const found = scope.flatMap((top) => [
    ...[...closed, ...leftOut].filter((path) => isInside(top, path)).map((path) => [path, 0] as const),
    ...listFiles(top, unlisted),
  ]);
  return new Map(found.map(([path, mark]) => [files.display(path), mark]));
}

function bytesOf({ files, cwd }: Side, file: string): Buffer | undefined {
  const path = resolve(cwd, file);
  const bytes = orNothing(() => (files.kind(path) === "file" ? files.readBytes(path) : undefined));
  return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function withoutReturns(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\r\n", "\n");
}

export function entryOf({ entries, cwd }: Side, file: string): GitEntry | undefined {
  return entries.get(resolve(cwd, file));
}

/** The submodules whose commit differs, and is not at hand on one side or both. A plain folder names no commits. */
export function unseenSubmodules(sides: Both<Side>): string[] {
  if (!sides.base.repository || !sides.head.repository) return [];
  const lacking = Object.values(sides).flatMap(({ entries, files }) =>
    [...entries].flatMap(([path, { kind, isLacking }]) =>
      kind === "submodule" && isLacking ? files.display(path) : [],
    ),
  );
  return [...new Set(lacking)].filter(
    (file) => entryOf(sides.base, file)?.id !== entryOf(sides.head, file)?.id,
  );
}

export function textOf({ files, cwd }: Side, file: string): string | undefined {
  return orNothing(() => files.read(resolve(cwd, file)).text);
}
