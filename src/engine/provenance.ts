// Says what a run reads, in terms that hold from any working directory and in any clone.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { isGitTop } from "../adapters/git.ts";
import { isInside } from "../core/paths.ts";
import { sortedNames, type ProvenanceOf } from "../core/provenance.ts";
import { variableFilesIn } from "../model/context.ts";
import type { SourceRequest, Sources } from "./sources.ts";
import type { InheritedChoices } from "../model/source.ts";

export function provenanceOf(sources: Sources, request: SourceRequest, cluster?: string): ProvenanceOf {
  const { cwd, variables = [] } = request;
  const repositories = sources.targets.map(({ repository }) => repository);
  const shared = repositories.reduce(commonFolder, repositories[0] ?? cwd);
  const isGit = isGitTop(shared);
  return (recorded) => {
    const top = isGit ? shared : (folderAbove(shared, recorded?.top) ?? shared);
    const spell = (path: string): string => relative(top, real(path)).replaceAll(sep, "/") || ".";
    const files = variableFilesIn(variables, cwd);
    const inherited = inheritedChoices(sources, request);
    return {
      paths: sortedNames(pathsOf(sources, spell)),
      settings: sortedNames([
        ...(cluster === undefined ? [] : [`the cluster ${cluster}`]),
        ...inherited.flatMap(({ settings }) => settings),
        // One that lies elsewhere is often a temporary file, with a new name each time.
        ...files.map((file) => `--var-file ${isInside(top, real(file)) ? spell(file) : "(elsewhere)"}`),
      ]),
      variables: sortedNames([...variableNames(request), ...inherited.flatMap((each) => each.variables)]),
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
