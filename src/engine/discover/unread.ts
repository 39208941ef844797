// Which of the files that a search skipped may hold objects for a cluster.
import { realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Files } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import type { Unread } from "../left-out.ts";
import type { Discovered } from "./discover.ts";
import { fileTypeOf, isOfInterest, mayHoldObjects, NOT_KUBERNETES, ONLY_CONSULTED } from "./file-types.ts";
import { orNothing } from "./repository.ts";
import { CHARTS, FIXTURE_FILES, LINKS } from "./walk.ts";

/** The reasons that say by themselves that a file is not to be sent. Any other leaves that in doubt. */
const NOT_FOR_SENDING = [
  "Components that nothing includes",
  "downloaded dependencies",
  "fleets of their own: name the folder to read one",
  "marked as local-config",
  "policy fragments that no generator includes",
  "replaced by a .tofu file",
  "variable files that no source names",
  "written by build --out",
  ONLY_CONSULTED,
];

export function unreadIn({ folder = "", skipped, brokenLinks = [] }: Discovered, files: Files): Unread[] {
  const top = files.realPath(folder);
  const all = [...skipped, ...brokenLinks.map((path) => [path, LINKS] as const)];
  return all.flatMap(([path, reason]): Unread[] => {
    if (reason === LINKS) return linkMayHold(path, top) ? [[path, reason]] : [];
    // One line for a chart is enough.
    if (reason === CHARTS) return basename(path) === "Chart.yaml" ? [[path, reason]] : [];
    const why = reason === FIXTURE_FILES ? fixtureDoubt(path, files) : doubt(path, reason, files);
    return why === undefined ? [] : [[path, why]];
  });
}

function doubt(path: string, reason: string, files: Files): string | undefined {
  if (reason === NOT_KUBERNETES)
    return isOpaque(textOf(path, files)) ? "encrypted, a pointer or a template" : undefined;
  return mayHoldObjects(reason) && !NOT_FOR_SENDING.includes(reason) ? reason : undefined;
}

function fixtureDoubt(path: string, files: Files): string | undefined {
  const type = fileTypeOf(path, () => textOf(path, files));
  return type.is !== "skipped" || doubt(path, type.reason, files) ? FIXTURE_FILES : undefined;
}

function textOf(path: string, files: Files): string {
  return new TextDecoder().decode(orNothing(() => files.readBytes(path)));
}

/** Whether a data file shows no data of its own: it is binary, armoured, made by a template, or bare text. */
function isOpaque(text: string): boolean {
  const lines = text.split("\n").filter((line) => !/^\s*(#|---\s*$|$)/.test(line));
  const isData = (line: string): boolean => /:(\s|$)|^\s*(- |[[{])/.test(line);
  const isSealed = /\0|^-----BEGIN |^\{[{%]|^\s*"data": "ENC\[/m.test(text);
  return isSealed || (lines.length > 0 && !lines.some(isData));
}

/** A link to a folder that the search reads anyway hides nothing. */
function linkMayHold(path: string, top: string): boolean {
  if (isOfInterest(path)) return true;
  try {
    return statSync(path).isDirectory() && !isInside(top, realpathSync.native(path));
  } catch {
    // It leads nowhere. Without an extension, it may have been a folder.
    return !basename(path).includes(".");
  }
}
