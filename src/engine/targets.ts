// Turns the user's paths, and the fleetward.yaml that applies to them, into what is to be read.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { repositoryOf } from "../adapters/files.ts";
import { isInside } from "../core/paths.ts";
import type { FleetConfig } from "./config/read.ts";
import type { ConfiguredSource } from "./config/sources.ts";
import { CONFIG_NAME } from "./discover/file-types.ts";
import { openRepository, type Opening } from "./discover/repository.ts";

export interface PathsRequest extends Opening {
  /** Files and folders, relative to `cwd`; `-` stands for standard input. None means `.`. */
  readonly paths?: readonly string[];
  /** Set for `build` and `apply`, which take only what was asked for. A review takes all that may be deployed. */
  readonly isSending?: boolean;
}

export interface ReadTarget extends ConfiguredSource {
  readonly repository: string;
  readonly isStdin?: boolean;
  /** Named on the command line, and so allowed to lie outside the repository. */
  readonly isNamed?: boolean;
  /** It adds only the roots that no other target gives or includes. */
  readonly isFallback?: boolean;
  /** Every root below it is read, even if it is a root itself. */
  readonly isSearched?: boolean;
}

export interface ReadPlan {
  readonly targets: readonly ReadTarget[];
  /** The user's paths, absolute. A config stands for its folder. */
  readonly asked: readonly string[];
  readonly configs: readonly FleetConfig[];
  /** Only some of a config's sources are read. */
  readonly isPart: boolean;
}

/** `looksUp` lets a path take its clusters and settings from a config in a folder above it. */
export async function planTargets(request: PathsRequest, looksUp: boolean): Promise<ReadPlan> {
  const configs = new Map<string, FleetConfig>();
  const targets: ReadTarget[] = [];
  const asked: string[] = [];
  for (const plain of namedTargets(request)) {
    const { path, repository, isStdin, isSearched } = plain;
    const own = isStdin ? undefined : configAt(path);
    const file = own ?? (looksUp ? configAbove(path, repository) : undefined);
    if (!isStdin) asked.push(own ? dirname(own) : path);
    if (!file) {
      targets.push(plain);
      continue;
    }
    const config = configs.get(file) ?? (await configOf(file, plain, request));
    configs.set(file, config);
    targets.push(
      ...(own
        ? config.sources.map((source) => ({
            ...source,
            repository,
            isSearched: isSearched && !source.isListed,
          }))
        : narrowed(plain, config)),
    );
  }
  const isRead = ({ path }: ConfiguredSource): boolean =>
    targets.some((target) => target.path === path && !target.isStdin);
  return {
    targets,
    asked,
    configs: [...configs.values()],
    isPart: [...configs.values()].some(({ sources }) => !sources.every(isRead)),
  };
}

function namedTargets({ paths = [], cwd, isSending }: PathsRequest): ReadTarget[] {
  if (paths.length > 0) return paths.map((written) => namedTarget(written, cwd));
  return [{ ...namedTarget(".", cwd), isSearched: !isSending }];
}

function namedTarget(written: string, cwd: string): ReadTarget {
  const isStdin = written === "-";
  const path = isStdin ? cwd : resolve(cwd, written);
  return { path, repository: repositoryOf(path, cwd), isStdin, isNamed: true, variables: [], locals: {} };
}

async function configOf(
  file: string,
  { path, repository }: ReadTarget,
  request: PathsRequest,
): Promise<FleetConfig> {
  const { readConfig } = await import("./config/read.ts");
  return readConfig(file, openRepository(repository, [path], request));
}

function configAt(path: string): string | undefined {
  if (basename(path) === CONFIG_NAME) return path;
  return existsSync(join(path, CONFIG_NAME)) ? join(path, CONFIG_NAME) : undefined;
}

function configAbove(path: string, repository: string): string | undefined {
  for (let folder = path; isInside(repository, folder); folder = dirname(folder)) {
    const found = configAt(folder);
    if (found || folder === repository) return found;
  }
  return undefined;
}

/** A path stands for the sources within it, or for its part of the sources around it, or else for itself. */
function narrowed(plain: ReadTarget, { sources }: FleetConfig): ReadTarget[] {
  if (plain.isStdin) return [plain];
  const related = sources.flatMap((source): ReadTarget[] => {
    if (isInside(plain.path, source.path)) return [{ ...source, repository: plain.repository }];
    const isSearched = plain.isSearched && !source.isListed;
    return isInside(source.path, plain.path) ? [{ ...plain, ...source, path: plain.path, isSearched }] : [];
  });
  return related.length > 0 ? related : [plain];
}
