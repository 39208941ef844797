// What an inventory or an output folder is made from. A run that reads less, or reads it otherwise, does not see
// all of the members, and must not take those for leftovers.
import { isList, stringAt, stringsAt, valueAt, type Value } from "./value.ts";

export interface Provenance {
  /** The PATHs, or the fleetward.yaml, from the repository's top. */
  readonly paths: readonly string[];
  /** The choices that give other objects: the fleet's cluster, the workspace and the variable files. */
  readonly settings: readonly string[];
  /** The names of the values that were given. The values may be secret, and are free to change. */
  readonly variables: readonly string[];
  /** Where the objects that name no namespace went, if there were any. */
  readonly namespace?: string;
  /** Outside Git, a digest of the folder that stood for the top. It tells a run from below it. */
  readonly top?: string;
}

/** A run's provenance, in terms that can be compared with the recorded one. */
export type ProvenanceOf = (recorded: Provenance | undefined) => Provenance;

export function sortedNames(names: readonly string[]): string[] {
  return [...new Set(names)].toSorted();
}

/** Undefined for anything but what was written here. */
export function parseProvenance(text: string): Provenance | undefined {
  let data: Value;
  try {
    data = JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
  if (!isList(valueAt(data, "paths"))) return undefined;
  const list = (key: string): string[] => stringsAt(data, key);
  const [namespace, top] = [stringAt(data, "namespace"), stringAt(data, "top")];
  return { paths: list("paths"), settings: list("settings"), variables: list("variables"), top, namespace };
}

/** How a run may see less than the recorded ones did. Completes "it was made …". */
export function shortfall(recorded: Provenance, run: Provenance): string | undefined {
  const listed = (names: readonly string[]): string => names.join(", ") || "none";
  if (!recorded.paths.every((path) => run.paths.includes(path)))
    return `from ${listed(recorded.paths)}, and this run reads ${listed(run.paths)}`;
  if (listed(recorded.settings) !== listed(run.settings))
    return `with other settings (${listed(recorded.settings)}) than this run's (${listed(run.settings)})`;
  const unset = recorded.variables.filter((name) => !run.variables.includes(name));
  return unset.length > 0 ? `with a value for ${listed(unset)}, and this run gives none` : undefined;
}

/** What the members come from, once a run has added its own. */
export function joinedProvenance(recorded: Provenance, run: Provenance): Provenance {
  const isCovered = (path: string): boolean =>
    path !== "-" && recorded.paths.some((outer) => outer === "." || path.startsWith(`${outer}/`));
  return {
    ...run,
    paths: sortedNames([...recorded.paths, ...run.paths.filter((path) => !isCovered(path))]),
    settings: sortedNames([...recorded.settings, ...run.settings]),
    variables: sortedNames([...recorded.variables, ...run.variables]),
    namespace: run.namespace ?? recorded.namespace,
  };
}
