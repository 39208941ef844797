// What an inventory is applied from. A run that reads less, or reads it otherwise, does not see all of
// the members, and must not take those for leftovers.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isGitTop } from "../../adapters/git.ts";
import { isInside } from "../../core/paths.ts";
import { isList, stringAt, stringsAt, valueAt, type Value } from "../../core/value.ts";
import type { SourceRequest, Sources } from "../../engine/sources.ts";
import type { InheritedChoices } from "../../model/source.ts";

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

export function provenanceOf(sources: Sources, request: SourceRequest, cluster?: string): ProvenanceOf {
  const { cwd, variables = [] } = request;
  const repositories = sources.targets.map(({ repository }) => repository);
  const shared = repositories.reduce(commonFolder, repositories[0] ?? cwd);
  const isGit = isGitTop(shared);
  return (recorded) => {
    const top = isGit ? shared : (folderAbove(shared, recorded?.top) ?? shared);
    const spell = (path: string): string => relative(top, real(path)).replaceAll(sep, "/") || ".";
    const files = variables.flatMap((input) => ("file" in input ? [resolve(cwd, input.file)] : []));
    const inherited = inheritedChoices(sources, request);
    return {
      paths: sorted(pathsOf(sources, spell)),
      settings: sorted([
        ...(cluster === undefined ? [] : [`the cluster ${cluster}`]),
        ...inherited.flatMap(({ settings }) => settings),
        // One that lies elsewhere is often a temporary file, with a new name each time.
        ...files.map((file) => `--var-file ${isInside(top, real(file)) ? spell(file) : "(elsewhere)"}`),
      ]),
      variables: sorted([...variableNames(request), ...inherited.flatMap((each) => each.variables)]),
      ...(isGit ? {} : { top: digest(top) }),
    };
  };
}

function pathsOf({ configs, targets }: Sources, spell: (path: string) => string): string[] {
  const [config] = configs;
  return targets.map(({ path, isStdin }) => {
    if (isStdin) return "-";
    const isConfigured = config?.sources.some((source) => isInside(source.path, path));
    return spell(config && isConfigured ? config.path : path);
  });
}

function variableNames({ variables = [], locals = {} }: SourceRequest): string[] {
  return [
    ...variables.flatMap((input) => ("name" in input ? [`var.${input.name}`] : [])),
    ...Object.keys(locals).map((name) => `local.${name}`),
  ];
}

function inheritedChoices({ sent, features }: Sources, { env }: SourceRequest): InheritedChoices[] {
  const roots = sent.map(({ root }) => root);
  return features.sources.flatMap((row) => row.inherits?.(env, roots) ?? []);
}

function real(path: string): string {
  const folder = dirname(path);
  if (existsSync(join(path, sep))) return realpathSync.native(path);
  return existsSync(folder) ? join(realpathSync.native(folder), basename(path)) : path;
}

function commonFolder(folder: string, other: string): string {
  return isInside(folder, other) || folder === dirname(folder)
    ? folder
    : commonFolder(dirname(folder), other);
}

function digest(folder: string): string {
  return createHash("sha256").update(folder).digest("hex").slice(0, 16);
}

function folderAbove(folder: string, wanted: string | undefined): string | undefined {
  if (digest(folder) === wanted) return folder;
  return folder === dirname(folder) ? undefined : folderAbove(dirname(folder), wanted);
}

function sorted(names: readonly string[]): string[] {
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

/** How a run may see less than the recorded ones did. Completes "the inventory was applied …". */
export function shortfall(recorded: Provenance, run: Provenance): string | undefined {
  const listed = (names: readonly string[]): string => names.join(", ") || "none";
  if (!recorded.paths.every((path) => run.paths.includes(path)))
    return `from ${listed(recorded.paths)}, and this run reads ${listed(run.paths)}`;
  if (listed(recorded.settings) !== listed(run.settings))
    return `with other settings (${listed(recorded.settings)}) than this run's (${listed(run.settings)})`;
  const unset = recorded.variables.filter((name) => !run.variables.includes(name));
  return unset.length > 0 ? `with a value for ${listed(unset)}, and this run gives none` : undefined;
}

/** What the inventory's members come from, once a run has added its own. */
export function joined(recorded: Provenance, run: Provenance): Provenance {
  const isCovered = (path: string): boolean =>
    path !== "-" && recorded.paths.some((outer) => outer === "." || path.startsWith(`${outer}/`));
  return {
    ...run,
    paths: sorted([...recorded.paths, ...run.paths.filter((path) => !isCovered(path))]),
    settings: sorted([...recorded.settings, ...run.settings]),
    variables: sorted([...recorded.variables, ...run.variables]),
    namespace: run.namespace ?? recorded.namespace,
  };
}
