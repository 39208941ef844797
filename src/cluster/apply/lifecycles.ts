// What the sources say of their objects' lives, and the mistakes in that.
import { dirname } from "node:path";
import { errorAt, type Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import { mayLeadApart, type SourceConnection } from "../../core/lifecycle.ts";
import type { Root } from "../../model/fleet.ts";
import type { Wanted } from "./model.ts";

/** An object whose lifecycle is in doubt is not sent: it might overwrite what was to be left alone. */
export function lifecycleMistakes(objects: readonly Wanted[]): Finding[] {
  return objects.flatMap(({ life, origin }) => (life.mistake ? [errorAt(origin([]), life.mistake)] : []));
}

/** Where the objects that one cluster is sent were meant for several. The files of one folder are one source. */
export function severalClusters(
  roots: readonly Root[],
  objectsOf: (root: Root) => readonly Wanted[],
): Finding[] {
  const connected = roots.filter((root) => objectsOf(root).some(({ life }) => life.connection));
  const folderOf = ({ location, files }: Root): string =>
    files.kind(location) === "directory" ? location : dirname(location);
  return [...groupBy(connected, folderOf).values()].flatMap((group) => firstApart(group.flatMap(objectsOf)));
}

function firstApart(objects: readonly Wanted[]): Finding[] {
  const seen = new Map<string, SourceConnection>();
  for (const {
    life: { connection },
    origin,
  } of objects) {
    if (!connection) continue;
    const key = `${connection.family}\n${connection.setup}`;
    const other = seen.has(key)
      ? undefined
      : [...seen.values()].find((each) => mayLeadApart(each, connection));
    seen.set(key, connection);
    if (!other) continue;
    const problem = {
      rule: "apply/several-clusters",
      message: `this object goes through ${connection.name}, and others through ${other.name}, which may be another cluster`,
      hint: "put each cluster's resources in a file or folder of their own, and apply each with its --context",
    };
    return [errorAt(origin([]), problem)];
  }
  return [];
}
