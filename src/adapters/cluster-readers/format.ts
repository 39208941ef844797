// A snapshot of one cluster is a folder with two files: an index, and the objects, one JSON line each.
import { createHash } from "node:crypto";
import { fingerprint, type ValueMap } from "../../core/value.ts";
import type { DryRun, KindScope, Query } from "../../model/cluster-view.ts";

export const INDEX_FILE = "fleetward-snapshot.json";
/** Not `.json`, so that without its index it cannot be taken for a whole cluster. */
export const OBJECTS_FILE = "objects.jsonl";
export const SNAPSHOT_VERSION = 1;

/** What is sealed to tell whether a key is the snapshot's. */
export const KEY_CHECK = "fleetward snapshot key";

/** An empty `name` is a list, and an empty `namespace` all of them. */
export interface Read extends Query {
  /** Why it gave nothing, as in `listing Secret in web is denied`. */
  readonly failure?: string;
}

export interface SnapshotIndex {
  readonly version: number;
  readonly cluster: string;
  readonly takenAt: string;
  readonly unreachable?: string;
  /** The digest of the objects' file. */
  readonly objects: string;
  readonly keyCheck?: string;
  /** By `APIVERSION KIND`. */
  readonly kinds: Readonly<Record<string, KindScope>>;
  readonly reads: readonly Read[];
  /** By the digest of the object that was sent. */
  readonly dryRuns: Readonly<Record<string, DryRun>>;
}

/** Line ends do not count, since Git may convert them. */
export function digestOf(text: string): string {
  return `sha256:${createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex")}`;
}

export function dryRunKey(merged: ValueMap): string {
  return digestOf(fingerprint(merged));
}
