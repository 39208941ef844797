// Reads a snapshot that fleetward took. What its index does not list is unknown, never absent.
import { join } from "node:path";
import { SEALED } from "../../apis/ocm/credentials.ts";
import { orUndefined } from "../../core/attempt.ts";
import type { Files } from "../../core/files.ts";
import { isList, isMap, stringAt, valueAt, type Value, type ValueMap } from "../../core/value.ts";
import { newerFormat } from "../../core/version.ts";
import type { Answer, KindScope, Query } from "../../model/cluster-view.ts";
import { parseBody } from "../kube/wire-json.ts";
import {
  digestOf,
  dryRunKey,
  INDEX_FILE,
  KEY_CHECK,
  OBJECTS_FILE,
  SNAPSHOT_VERSION,
  type SnapshotIndex,
} from "./format.ts";
import { describeQuery, lookUp, queryKey, Shelf, unreachable, widening, type Reader } from "./reader.ts";
import { isSealOf } from "./sealing.ts";

const AGAIN = "take the snapshot again";

/** Undefined for an index that is damaged. */
export function clusterNameIn(folder: string, files: () => Files): string | undefined {
  return orUndefined(() => stringAt(parseBody(files().read(join(folder, INDEX_FILE)).text), "cluster"));
}

function areTexts(value: Value, ...fields: readonly string[]): boolean {
  return fields.every((field) => stringAt(value, field) !== undefined);
}

function isWhole(index: ValueMap): boolean {
  const { kinds, reads, dryRuns } = index;
  const isScope = (scope: Value): boolean =>
    areTexts(scope, "status", "plural") ||
    areTexts(scope, "status", "cause") ||
    valueAt(scope, "status") === "not-served";
  const isDryRun = (outcome: Value): boolean => {
    const changed = valueAt(outcome, "changed");
    return valueAt(outcome, "status") === "refused" || (isList(changed) && changed.every(isList));
  };
  return (
    areTexts(index, "cluster", "takenAt", "objects") &&
    isMap(kinds) &&
    Object.values(kinds).every(isScope) &&
    isMap(dryRuns) &&
    Object.values(dryRuns).every(isDryRun) &&
    isList(reads) &&
    reads.every((read) => areTexts(read, "apiVersion", "kind", "namespace", "name"))
  );
}

export function openSaved(folder: string, files: Files, key: string | undefined): Reader {
  const [indexPath, objectsPath] = [join(folder, INDEX_FILE), join(folder, OBJECTS_FILE)];
  const { text } = files.read(indexPath);
  const written = parseBody(text) ?? {};
  const newer = newerFormat(files.display(indexPath), written.version, SNAPSHOT_VERSION);
  if (newer) return unreachable(newer);
  if (written.version !== SNAPSHOT_VERSION || !isWhole(written))
    return unreachable(`${files.display(indexPath)} is damaged; ${AGAIN}`);
  const index = written as unknown as SnapshotIndex;
  // The index holds the digest of the objects, so its own covers both files.
  const snapshot = { digest: digestOf(text), takenAt: index.takenAt };
  if (index.unreachable !== undefined) return { ...unreachable(String(index.unreachable)), snapshot };
  const lines = files.read(objectsPath).text;
  if (digestOf(lines) !== index.objects)
    return unreachable(`${files.display(objectsPath)} is not the file that its index describes; ${AGAIN}`);
  const objects = lines
    .split("\n")
    .slice(0, -1)
    .map((line) => parseBody(line) ?? {});
  const file = files.display(objectsPath);
  const isRightKey = key !== undefined && isSealOf(String(index.keyCheck), KEY_CHECK, key);
  return {
    ...replaying(index, objects),
    snapshot,
    findings: [],
    originOf: (object) => () => ({ file, line: objects.indexOf(object) + 1, column: 1 }),
    isSealedFrom: (sealed, value) =>
      isRightKey && sealed.startsWith(SEALED) ? isSealOf(sealed, value, key) : undefined,
  };
}

function replaying(
  index: SnapshotIndex,
  objects: readonly ValueMap[],
): Pick<Reader, "scopeOf" | "lookup" | "dryRun"> {
  const shelf = new Shelf();
  for (const object of objects) shelf.put(object);
  const reads = new Map(index.reads.map((read) => [queryKey(read), read]));
  const lacking = (what: string) =>
    ({ status: "unknown", cause: `the snapshot was taken without ${what}; ${AGAIN}` }) as const;
  const scopeOf = (apiVersion: string, kind: string): KindScope =>
    index.kinds[`${apiVersion} ${kind}`] ?? lacking(`the kind ${kind}`);

  function read(query: Query): Answer {
    const covering = widening(query).flatMap((key) => reads.get(key) ?? []);
    const [first] = covering;
    if (!first) return lacking(describeQuery(query));
    if (covering.every(({ failure }) => failure !== undefined))
      return { status: "unknown", cause: String(first.failure) };
    return shelf.answer(query);
  }

  return {
    scopeOf,
    lookup: (query) => lookUp(query, scopeOf(query.apiVersion, query.kind), read),
    dryRun: (_, merged, isDecisive) => (isDecisive ? index.dryRuns[dryRunKey(merged)] : undefined),
  };
}
