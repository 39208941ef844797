// Loads both sides. Each is read from its own folder as working directory, so that they spell paths alike.
import { constants, copyFileSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { checkOut } from "../../adapters/checkout.ts";
import { repositoryOf } from "../../adapters/files.ts";
import { ignoredPaths, isGitTop } from "../../adapters/git.ts";
import { withScratchFolder } from "../../adapters/scratch.ts";
import type { Files } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";
import type { VariableInput } from "../../model/context.ts";
import { openRepository, orNothing } from "../discover/repository.ts";
import { loadFleet, type FleetRequest } from "../load.ts";
import type { Fleet } from "../../model/fleet.ts";
import { planTargets } from "../targets.ts";
import { renderingOnce } from "./render-once.ts";
import { versionsOf, type Version, type Wanted } from "./revisions.ts";

export type DiffRequest = Wanted & Omit<FleetRequest, "stdin" | "display">;

export type SideName = "base" | "head";
export type Both<T> = Readonly<Record<SideName, T>>;

export function both<T>(make: (side: SideName) => T): Both<T> {
  return { base: make("base"), head: make("head") };
}

export function opposite(side: SideName): SideName {
  return side === "base" ? "head" : "base";
}

export interface Side extends Version {
  /** What the paths in `fleet` are relative to. */
  readonly cwd: string;
  readonly files: Files;
  /** The absolute paths that were asked about. */
  readonly scope: readonly string[];
  /** The absolute paths that Git ignores. */
  readonly ignored: ReadonlySet<string>;
  /** `fleetward.yaml`, then the files of its inventory. */
  readonly configFiles: readonly string[];
  readonly fleet: Fleet;
}

const NOTHING: Fleet = {
  roots: [],
  sent: [],
  skipped: [],
  clusters: undefined,
  inventory: undefined,
  destinations: [],
  policies: [],
  waivers: [],
  accessModels: [],
  findings: [],
};

/** The files of a revision last only as long as the action. */
export async function withSides<T>(
  given: DiffRequest,
  action: (sides: Both<Side>) => Promise<T>,
): Promise<T> {
  // A cluster may match on one side only, so `clusters` narrows the result and not the sides.
  const request = {
    ...given,
    cwd: realpathSync.native(given.cwd),
    clusters: undefined,
    memo: renderingOnce(),
  };
  if (request.paths?.includes("-")) throw new Error("standard input has no two versions; name files with -f");
  const versions = versionsOf(request, request.cwd, request.env);
  return withFolder(versions.head, request, async (headCwd) => {
    const head = await load(versions.head, headCwd, request);
    return withFolder(versions.base, request, async (baseCwd) => {
      const isLending = versions.base.commit && !head.commit && !head.folder;
      const ignoredCopies = isLending ? lendIgnored(head, baseCwd) : undefined;
      const base = await load(versions.base, baseCwd, { ...request, ignoredCopies });
      const absent = request.paths?.find((_, i) =>
        [base, head].every(({ scope }) => !existsSync(scope[i] ?? "")),
      );
      if (absent)
        throw new Error(`${absent} is in neither ${base.name} nor ${head.name}; check the spelling`);
      return action({ base, head });
    });
  });
}

function withFolder<T>(
  version: Version,
  { cwd, env }: DiffRequest,
  action: (cwd: string) => Promise<T>,
): Promise<T> {
  const { commit, folder } = version;
  if (!commit) return action(realpathSync.native(folder ?? cwd));
  return withScratchFolder(new Map(), (scratch) => {
    const top = repositoryOf(cwd, cwd);
    checkOut({ folder: top, env }, commit, scratch);
    const inside = join(scratch, relative(top, cwd));
    if (!isConfined(scratch, inside))
      throw new Error(`in ${version.name}, the working directory is a link that leaves the repository`);
    mkdirSync(inside, { recursive: true });
    return action(realpathSync.native(inside));
  });
}

/** Whether what exists of a path stays in a folder, after links. */
function isConfined(folder: string, path: string): boolean {
  return existsSync(path) ? isInside(folder, realpathSync.native(path)) : isConfined(folder, dirname(path));
}

/** An ignored input, such as a local `terraform.tfvars`, is no part of the change: both sides get it. */
function lendIgnored({ fleet, ignored, files, cwd }: Side, baseCwd: string): Set<string> {
  const copies = new Set<string>();
  const isIgnored = (path: string): boolean =>
    ignored.has(path) || (path !== files.root && isInside(files.root, path) && isIgnored(dirname(path)));
  const scratch = repositoryOf(baseCwd, baseCwd);
  for (const path of new Set(fleet.roots.flatMap(({ inputs }) => [...inputs]))) {
    if (!isIgnored(path) || orNothing(() => files.kind(path)) !== "file") continue;
    const copy = resolve(baseCwd, relative(cwd, path));
    if (existsSync(copy) || !isConfined(scratch, copy)) continue;
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(path, copy, constants.COPYFILE_EXCL);
    copies.add(realpathSync.native(copy));
  }
  return copies;
}

async function load(version: Version, cwd: string, request: DiffRequest): Promise<Side> {
  const top = repositoryOf(cwd, cwd);
  const scope = (request.paths?.length ? request.paths : ["."]).map((path) => {
    const own = resolve(cwd, version.folder ? path : relative(request.cwd, resolve(request.cwd, path)));
    if (isInside(top, own) && isConfined(top, own)) return own;
    throw new Error(
      `${path} is not inside ${version.name}; -f takes paths that each side has its own copy of`,
    );
  });
  const variables = request.variables?.flatMap((input) => variableAt(input, version, cwd, request.cwd));
  // A source that one side lacks is new or removed, which is no mistake.
  const own = { ...request, cwd, variables, paths: scope.filter((path) => existsSync(path)) };
  const isEmpty = own.paths.length === 0;
  const [fleet, plan, ignored] = await Promise.all([
    isEmpty ? NOTHING : loadFleet(own),
    isEmpty ? undefined : planTargets(own, true),
    isGitTop(top) && !version.commit ? ignoredPaths(top, request.env) : undefined,
  ]);
  const files = openRepository(top, [], { cwd });
  return {
    ...version,
    cwd,
    files,
    scope,
    ignored: ignored ?? new Set(),
    configFiles: (plan?.configs ?? [])
      .flatMap(({ inputs }) => [...inputs])
      .map((path) => files.display(path)),
    fleet: { ...fleet, findings: fleet.findings.filter(({ rule }) => rule !== "source/no-root") },
  };
}

/** Each side reads its own copy of a variable file. One that lies outside them is shared. */
function variableAt(input: VariableInput, version: Version, cwd: string, userCwd: string): VariableInput[] {
  if (!("file" in input)) return [input];
  const given = resolve(userCwd, input.file);
  const file = version.folder ? input.file : relative(userCwd, given);
  const [top, own] = [repositoryOf(cwd, cwd), resolve(cwd, file)];
  if (existsSync(own) && isConfined(top, own)) return [{ file }];
  const isAbsentThen = version.commit && isInside(repositoryOf(userCwd, userCwd), given) && existsSync(given);
  return isAbsentThen ? [] : [{ file: given }];
}
