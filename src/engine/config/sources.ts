import { dirname, resolve } from "node:path";
import { fileProblem, orNothing } from "../../core/files.ts";
import { errorAt, warningAt } from "../../core/finding.ts";
import { writeJson } from "../../core/json.ts";
import type { Sourced } from "../../core/origin.ts";
import { matchesSelector } from "../../core/selector.ts";
import { didYouMean } from "../../core/suggest.ts";
import { isList, isMap, mapAt, stringAt, valueAt, type Path, type Value } from "../../core/value.ts";
import type { VariableInput } from "../../model/context.ts";
import type { Cluster } from "../../model/fleet.ts";
import { unknownCluster, writtenLabels, type ConfigReading } from "./inventory.ts";

export interface ConfiguredSource {
  /** Absolute, and inside the repository. */
  readonly path: string;
  /** Cluster names. Undefined means every cluster. */
  readonly to?: ReadonlySet<string>;
  /** Named under `sources`. A plain folder is then deployed with all that is below it. */
  readonly isListed?: boolean;
  readonly variables: readonly VariableInput[];
  readonly locals: Readonly<Record<string, string>>;
}

/** Undefined for an entry whose files are not there. */
export function readSource(
  entry: Sourced<Value>,
  clusters: readonly Cluster[],
  reading: ConfigReading,
): ConfiguredSource | undefined {
  const { files, findings } = reading;
  const home = dirname(reading.path);
  const locate = (path: string, at: Path): string | undefined => {
    try {
      files.realPath(path);
      return path;
    } catch (error) {
      return void findings.push(errorAt(entry.origin(at), fileProblem(error)));
    }
  };
  const to = targetsOf(entry, clusters, reading);
  const written = stringAt(entry.object, "path");
  const path = written && locate(resolve(home, written), ["path"]);
  if (!path) return undefined;
  const folder = files.kind(path) === "directory" ? path : dirname(path);
  const varFiles = textsAt(entry.object, "varFile").map(([name, at]) => {
    const places = [resolve(folder, name), resolve(home, name)];
    return locate(places.find((place) => orNothing(() => files.kind(place))) ?? resolve(folder, name), at);
  });
  if (!varFiles.every((file) => file !== undefined)) return undefined;
  const vars = Object.entries(mapAt(entry.object, "vars")).map(([name, value]) => ({
    name,
    value: typeof value === "string" ? value : writeJson(value),
  }));
  const variables = [...varFiles.map((file) => ({ file })), ...vars];
  return { path, to, isListed: true, variables, locals: writtenLabels(valueAt(entry.object, "locals")) };
}

/** The strings of a field that takes one or a list, each with its path. */
function textsAt(holder: Value, field: string): [string, Path][] {
  const value = valueAt(holder, field);
  if (typeof value === "string") return [[value, [field]]];
  return (isList(value) ? value : []).flatMap((item, i) =>
    typeof item === "string" ? [[item, [field, i]] as [string, Path]] : [],
  );
}

function targetsOf(
  { object, origin }: Sourced<Value>,
  clusters: readonly Cluster[],
  { findings }: ConfigReading,
): ReadonlySet<string> | undefined {
  const to = valueAt(object, "to");
  if (to === undefined) return undefined;
  const names = clusters.map(({ name }) => name);
  if (isMap(to)) {
    const matchLabels = writtenLabels(to);
    const chosen = clusters.filter(({ labels }) => matchesSelector({ matchLabels }, labels));
    if (chosen.length === 0)
      findings.push(warningAt(origin(["to"]), { ...NO_CLUSTER, hint: labelHint(matchLabels, clusters) }));
    return new Set(chosen.map(({ name }) => name));
  }
  const listed = textsAt(object, "to");
  if (to === null || (isList(to) && to.length === 0))
    findings.push(
      warningAt(origin(["to"]), { ...NO_CLUSTER, hint: "name clusters, or remove `to` to mean all of them" }),
    );
  for (const [name, at] of listed)
    if (!names.includes(name)) findings.push(errorAt(origin(at), unknownCluster(name, names)));
  return new Set(listed.map(([name]) => name).filter((name) => names.includes(name)));
}

const NO_CLUSTER = { rule: "config/no-cluster-selected", message: "this source is sent to no cluster" };

function labelHint(wanted: Cluster["labels"], clusters: readonly Cluster[]): string {
  const keys = new Set(clusters.flatMap(({ labels }) => Object.keys(labels)));
  for (const [key, value] of Object.entries(wanted)) {
    if (!keys.has(key))
      return didYouMean(key, keys, `no cluster has the label ${key}; add it under \`clusters\``);
    const values = new Set(clusters.flatMap(({ labels }) => stringAt(labels, key) ?? []));
    if (!values.has(value)) return didYouMean(value, values, `no cluster has ${key}: ${value}`);
  }
  return "no cluster has all of these labels; remove one";
}
