import { existsSync, lstatSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { OutputFile } from "../core/files.ts";
import { newerFormat } from "../core/version.ts";
import { fileIdentity, makeOutputFolder } from "./output-path.ts";

/** Lists the files that are ours to replace and remove. It has no extension, so that GitOps tools pass over it. */
export const OUTPUT_INDEX = ".fleetward-output";
const FORMAT_VERSION = 1;
const LEAD = "fleetward output, format ";
const HEADER = LEAD + FORMAT_VERSION;

/** Writes files into a folder that may hold others, which are never touched. Nor are the run's `inputs`. */
export function writeOutputFolder(
  folder: string,
  files: readonly OutputFile[],
  { prune, inputs }: { prune: boolean; inputs: Iterable<string> },
): { removed: number } {
  makeOutputFolder(folder);
  const earlier = readIndex(folder);
  const names = new Set(files.map(({ name }) => name));
  const foreign = [...names].find((name) => !earlier.has(name) && exists(join(folder, name)));
  if (foreign)
    throw new Error(
      `${join(folder, foreign)} was not written by fleetward; move it, or choose another folder`,
    );
  refuseInputs(
    [...earlier].filter((name) => prune || names.has(name)).map((name) => join(folder, name)),
    inputs,
  );

  // Everything is written aside first, so that a full disk leaves the folder as it was.
  const aside = mkdtempSync(join(folder, ".fleetward-"));
  const publishIndex = (listed: Iterable<string>): void => {
    writeFileSync(join(aside, OUTPUT_INDEX), `${[HEADER, ...[...listed].toSorted()].join("\n")}\n`);
    renameSync(join(aside, OUTPUT_INDEX), join(folder, OUTPUT_INDEX));
  };
  try {
    for (const { name, text, isSecret } of files)
      writeFileSync(join(aside, name), text, { mode: isSecret ? 0o600 : 0o666 });
    // Claiming old and new alike lets a rerun finish the job if this one is killed.
    publishIndex(new Set([...earlier, ...names]));
    for (const name of names) renameSync(join(aside, name), join(folder, name));
    if (!prune) return { removed: 0 };
    const stale = [...earlier].filter((name) => !names.has(name));
    for (const name of stale) rmSync(join(folder, name), { force: true });
    publishIndex(names);
    return { removed: stale.length };
  } finally {
    rmSync(aside, { recursive: true, force: true });
  }
}

/** What an earlier run wrote is a source once it is read as one. */
function refuseInputs(doomed: readonly string[], inputs: Iterable<string>): void {
  if (doomed.length === 0) return;
  const read = new Set([...inputs].filter((path) => existsSync(path)).map(fileIdentity));
  const source = doomed.find((path) => read.has(fileIdentity(path)));
  if (source)
    throw new Error(`${source} is a source of this build, so it is not replaced; choose another folder`);
}

/** Undefined for an index that is damaged, or of a newer format. */
export function namesInIndex(text: string): Set<string> | undefined {
  const [header, ...names] = text.trim().split(/\r?\n/);
  const isSound = header === HEADER && names.every((name) => /^[a-z0-9-][\w.-]*\.(yaml|json)$/.test(name));
  return isSound ? new Set(names) : undefined;
}

function readIndex(folder: string): Set<string> {
  const path = join(folder, OUTPUT_INDEX);
  if (!exists(path)) return new Set();
  const text = readFileSync(path, "utf8");
  const names = namesInIndex(text);
  if (names) return names;
  throw new Error(
    newerFormat(path, Number.parseInt(text.replace(LEAD, "")), FORMAT_VERSION) ??
      `${path} is damaged; empty the folder, or choose another`,
  );
}

function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
