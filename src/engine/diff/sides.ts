// Loads both sides. Each is read from its own folder as working directory, so that they spell paths alike.
import { constants, copyFileSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { repositoryOf } from "../../adapters/files.ts";
import { ignoredPaths, isGitTop } from "../../adapters/git.ts";
import { orNothing, type Files } from "../../core/files.ts";
import { hasErrors } from "../../core/finding.ts";
import { isInside } from "../../core/paths.ts";
import type { VariableInput } from "../../model/context.ts";
import type { Both } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { NOWHERE } from "../deliver/destination.ts";
import { isOfInterest } from "../discover/file-types.ts";
import { openRepository } from "../discover/repository.ts";
import { loadFleet, type FleetRequest } from "../load.ts";
import { planTargets, type ReadTarget } from "../targets.ts";
import { droppedSources, droppedTargets, type DroppedSource } from "./dropped.ts";
import { renderingOnce } from "./render-once.ts";
import { versionsOf, type Version, type WantedRevisions } from "./revisions.ts";
import { isConfined, withFolder, type SideFolder } from "./side-folder.ts";

export type DiffRequest = WantedRevisions & Omit<FleetRequest, "stdin" | "display" | "watch">;

export interface Side extends Version, Omit<SideFolder, "watch"> {
  readonly files: Files;
  /** The absolute paths that were asked about. */
  readonly scope: readonly string[];
  /** Those of them, or of `fleetward.yaml`, in which sources were looked for. */
  readonly searched: readonly string[];
  /** The absolute paths that Git ignores. */
  readonly ignored: ReadonlySet<string>;
  /** `fleetward.yaml`, then the files of its inventory. */
  readonly configFiles: readonly string[];
  /** What its paths and its config say to read. */
  readonly targets: readonly ReadTarget[];
  /** The sources that only the base names, and that the head still holds. Its fleet includes them. */
  readonly dropped: readonly DroppedSource[];
  readonly fleet: LoadedFleet;
}

const NOTHING: Omit<LoadedFleet, "features"> = {
  roots: [],
  sent: [],
  skipped: [],
  clusters: undefined,
  inventory: undefined,
  destinations: [],
  deployers: [],
  deliverers: new Map(),
  coverage: NOWHERE.coverage,
  waivers: [],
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
  return withFolder(versions.head, request, async (headFolder) => {
    const head = await load(versions.head, headFolder, request);
    return withFolder(versions.base, request, async (baseFolder) => {
      const isLending = versions.base.commit && !head.commit && !head.folder;
      const ignoredCopies = isLending ? lendIgnored(head, baseFolder.cwd) : undefined;
      const base = await load(versions.base, baseFolder, { ...request, ignoredCopies });
      const absent = request.paths?.find((_, i) =>
        [base, head].every(({ scope }) => !existsSync(scope[i] ?? "")),
      );
      if (absent)
        throw new Error(`${absent} is in neither ${base.name} nor ${head.name}; check the spelling`);
      return action({ base, head: await withDropped(base, head, headFolder, request) });
    });
  });
}

/** Taking a source out of `fleetward.yaml` does not stop whatever deploys it, so the head is still reviewed with it. */
async function withDropped(base: Side, head: Side, folder: SideFolder, request: DiffRequest): Promise<Side> {
  const isConfigured =
    head.configFiles.length > 0 && (head.targets.length > 0 || !hasErrors(head.fleet.findings));
  const fallbacks = isConfigured ? droppedTargets(base, head) : [];
  if (fallbacks.length === 0) return head;
  const wider = await load(head, folder, { ...request, fallbacks });
  return { ...wider, dropped: droppedSources(fallbacks, head, wider.fleet) };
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

async function load(
  version: Version,
  { cwd, entries, watch }: SideFolder,
  request: DiffRequest,
): Promise<Side> {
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
  const present = scope.filter((path) => existsSync(path));
  const own = { ...request, cwd, watch, variables, paths: request.paths?.length ? present : [] };
  const isEmpty = present.length === 0;
  const [fleet, { targets, configs }, ignored] = await Promise.all([
    isEmpty ? { ...NOTHING, features: request.features } : loadFleet(own),
    isEmpty ? { targets: [], configs: [] } : planTargets(own, true),
    isGitTop(top) && !version.commit ? ignoredPaths(top, request.env) : undefined,
  ]);
  // The comparison looks into any changed file, if only for a line to point to.
  const mayBeSource = (path: string): boolean => isOfInterest(path, request.features.sources);
  const files = openRepository(top, [], { cwd, watch: (disk) => watch(disk, mayBeSource) });
  return {
    ...version,
    cwd,
    entries,
    files,
    scope,
    searched: targets.map(({ path }) => path),
    targets,
    dropped: [],
    ignored: ignored ?? new Set(),
    configFiles: configs.flatMap(({ inputs }) => [...inputs]).map((path) => files.display(path)),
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
  const checkout = version.commit && !version.repository?.isBare && version.repository?.folder;
  const isAbsentThen = checkout && isInside(checkout, given) && existsSync(given);
  return isAbsentThen ? [] : [{ file: given }];
}
