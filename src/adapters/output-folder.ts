import { existsSync, lstatSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { OutputFile } from "../core/files.ts";
import {
  joinedProvenance,
  parseProvenance,
  shortfall,
  type Provenance,
  type ProvenanceOf,
} from "../core/provenance.ts";
import { newerFormat } from "../core/version.ts";
import { counted } from "../core/words.ts";
import { fileIdentity, makeOutputFolder } from "./output-path.ts";

/** Lists the files that are ours to replace and remove. It has no extension, so that GitOps tools pass over it. */
export const OUTPUT_INDEX = ".fleetward-output";
const FORMAT_VERSION = 2;
const LEAD = "fleetward output, format ";
const HEADER = LEAD + FORMAT_VERSION;

interface OutputIndex {
  readonly names: ReadonlySet<string>;
  /** Format 1 has none. */
  readonly provenance?: Provenance;
}

interface OutputRun {
  readonly prune: boolean;
  readonly inputs: Iterable<string>;
  readonly provenance: ProvenanceOf;
  /** The run's provenance replaces the one that the index records. */
  readonly rebind?: boolean;
}

/** Writes files into a folder that may hold others, which are never touched. Nor are the run's `inputs`. */
export function writeOutputFolder(
  folder: string,
  files: readonly OutputFile[],
  { prune, inputs, provenance, rebind }: OutputRun,
): { removed: number } {
  makeOutputFolder(folder);
  const { names: earlier, provenance: last } = readIndex(folder);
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
  const [recorded, run] = [rebind ? undefined : last, provenance(last)];
  const stale = prune ? [...earlier].filter((name) => !names.has(name) && exists(join(folder, name))) : [];
  if (recorded) refuseUnseen(folder, shortfall(recorded, run), stale);

  // Everything is written aside first, so that a full disk leaves the folder as it was.
  const aside = mkdtempSync(join(folder, ".fleetward-"));
  const publishIndex = (listed: Iterable<string>, from: Provenance): void => {
    const lines = [HEADER, JSON.stringify(from), ...[...listed].toSorted()];
    writeFileSync(join(aside, OUTPUT_INDEX), `${lines.join("\n")}\n`);
    renameSync(join(aside, OUTPUT_INDEX), join(folder, OUTPUT_INDEX));
  };
  try {
    for (const { name, text, isSecret } of files)
      writeFileSync(join(aside, name), text, { mode: isSecret ? 0o600 : 0o666 });
    // Claiming old and new alike lets a rerun finish the job if this one is killed.
    publishIndex(new Set([...earlier, ...names]), recorded ? joinedProvenance(recorded, run) : run);
    for (const name of names) renameSync(join(aside, name), join(folder, name));
    if (!prune) return { removed: 0 };
    for (const name of stale) rmSync(join(folder, name), { force: true });
    publishIndex(names, run);
    return { removed: stale.length };
  } finally {
    rmSync(aside, { recursive: true, force: true });
  }
}

/** A GitOps tool that syncs the folder deletes the object of each file that goes. */
function refuseUnseen(folder: string, unseen: string | undefined, stale: readonly string[]): void {
  if (unseen === undefined || stale.length === 0) return;
  throw new Error(
    `${folder} was built ${unseen}, so it is left as it is, with the ${counted(stale.length, "file")} ` +
      "that this run would remove; run as before, choose another folder, or add --rebind if the change is meant",
  );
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
export function parseOutputIndex(text: string): OutputIndex | undefined {
  const [header, ...names] = text.trim().split(/\r?\n/);
  const provenance = header === HEADER ? parseProvenance(names.shift() ?? "") : undefined;
  const isKnown = provenance !== undefined || header === `${LEAD}1`;
  const isSound = isKnown && names.every((name) => /^[a-z0-9-][\w.-]*\.(yaml|json)$/.test(name));
  return isSound ? { names: new Set(names), provenance } : undefined;
}

function readIndex(folder: string): OutputIndex {
  const path = join(folder, OUTPUT_INDEX);
  if (!exists(path)) return { names: new Set() };
  const text = readFileSync(path, "utf8");
  const index = parseOutputIndex(text);
  if (index) return index;
  throw new Error(
    newerFormat(path, Number.parseInt(text.replace(LEAD, "")), FORMAT_VERSION) ??
      `${path} is damaged; empty the folder, or choose another`,
  );
}

function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
