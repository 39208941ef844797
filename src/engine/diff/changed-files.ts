import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { listFiles } from "../../adapters/checkout.ts";
import { sparseFiles } from "../../adapters/git-history.ts";
import type { Environment } from "../../adapters/programs.ts";
import { oncePer } from "../../core/memo.ts";
import { byBytes } from "../../core/order.ts";
import { orNothing } from "../discover/repository.ts";
import type { Root } from "../../model/fleet.ts";
import { both, type Both, type Side } from "./sides.ts";

/** The files that differ by more than their line endings: those asked about, and any other that a source reads. */
export function changedFiles(sides: Both<Side>): Set<string> {
  const listed = both((side) => listingOf(sides[side]));
  const read = Object.values(sides).flatMap((side) => [
    ...side.configFiles,
    ...side.fleet.roots.flatMap(inputsOf),
  ]);
  const differs = (file: string): boolean => {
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

function listingOf({ scope, ignored, files }: Side): Map<string, number | string> {
  const entries = scope.flatMap((path) => [...listFiles(path, ignored)]);
  return new Map(entries.map(([path, mark]) => [files.display(path), mark]));
}

function bytesOf({ files, cwd }: Side, file: string): Buffer | undefined {
  const path = resolve(cwd, file);
  const bytes = orNothing(() => (files.kind(path) === "file" ? files.readBytes(path) : undefined));
  return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function withoutReturns(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\r\n", "\n");
}

/** What a sparse checkout leaves out would pass for deleted. */
export function refuseSparse(files: readonly string[], { base, head }: Both<Side>, env: Environment): void {
  if (!base.commit || head.commit || head.folder) return;
  const gone = new Set(files.map((file) => resolve(head.cwd, file)).filter((path) => !existsSync(path)));
  const folder = head.files.root;
  const left = gone.size > 0 && sparseFiles({ folder, env }).find((file) => gone.has(resolve(folder, file)));
  if (left)
    throw new Error(
      `this sparse checkout leaves out ${left}; compare two commits, or narrow both sides with -f`,
    );
}

export function textOf({ files, cwd }: Side, file: string): string | undefined {
  return orNothing(() => files.read(resolve(cwd, file)).text);
}

/** A root's inputs, as positions spell them. */
export const inputsOf = oncePer((root: Root): readonly string[] =>
  [...root.inputs].map((path) => root.context.files.display(path)),
);
