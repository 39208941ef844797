import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { decodeText } from "../adapters/files.ts";
import type { Environment } from "../adapters/programs.ts";
import { fileProblem, orNothing, type Files } from "../core/files.ts";
import { errorAt, tidyFindings, warningAt, type Finding, type Problem } from "../core/finding.ts";
import { HiddenWords } from "../core/hidden-words.ts";
import { startOf } from "../core/origin.ts";
import { isInside } from "../core/paths.ts";
import { counted } from "../core/words.ts";
import { variableFilesIn, type RenderOptions } from "../model/context.ts";
import type { Features } from "../model/features.ts";
import { labelOf, type Root, type SentRoot } from "../model/fleet.ts";
import { tidyGaps } from "../model/gap.ts";
import { combine, gapsOf, type Rendered } from "../model/rendered.ts";
import type { Secrecy } from "../model/secrecy.ts";
import { rootKindOf, type Skip } from "../model/source.ts";
import { link, marks } from "./context.ts";
import type { Discovered, SearchRequest } from "./discover/discover.ts";
import { withEnvironments } from "./discover/environments.ts";
import { fileTypeOf } from "./discover/file-types.ts";
import { plainSource } from "./discover/loose-files.ts";
import { withPassedOver } from "./discover/passed-over.ts";
import { openRepository } from "./discover/repository.ts";
import { renderRoot, withStatus, type RenderMemo, type RootScope } from "./discover/root.ts";
import { wholeObjects } from "./gaps.ts";
import { secrecyOf, withSecretsMarked } from "./secrecy.ts";
import { planTargets, type PathsRequest, type ReadPlan, type ReadTarget } from "./targets.ts";

export interface SourceRequest extends PathsRequest, RenderOptions, Pick<RootScope, "isPreview"> {
  readonly features: Features;
  readonly env: Environment;
  readonly stdin?: Uint8Array;
  /** To be read too, as far as the paths and their config leave them out. */
  readonly fallbacks?: readonly ReadTarget[];
  readonly memo?: RenderMemo;
  /** Is told what the work has come to, and nothing when a stage ends. */
  readonly onStatus?: (text?: string) => void;
  /** Gains every absolute path that the roots and configs read or looked for. */
  readonly inputs?: Set<string>;
  /** Is told which targets and configs the paths stand for. */
  readonly onRead?: (sources: Sources) => void;
  /** Is told the secret words of the sources. Whatever is said about them must pass its `conceal`. */
  readonly hidden?: HiddenWords;
  /** Copies of ignored files, which Git does not know as such. Absolute paths. */
  readonly ignoredCopies?: ReadonlySet<string>;
  /** Set when the objects are to be printed, and not reported on. */
  readonly isForPrinting?: boolean;
}

export interface Sources extends ReadPlan {
  readonly features: Features;
  readonly secrecy: Secrecy;
  readonly sent: readonly SentRoot[];
  /** The reason for each absolute path that was not read. */
  readonly skipped: ReadonlyMap<string, Skip>;
  /** The folders in which roots were looked for. */
  readonly searched: readonly string[];
  /** That of the first source. */
  readonly scope: RootScope | undefined;
  /** Those that belong to no root, apart from a config's. */
  readonly findings: readonly Finding[];
}

/** The objects of every root that the paths stand for. */
export async function renderSources(request: SourceRequest): Promise<Rendered> {
  const { sent, configs, findings: own } = await readSources({ ...request, isSending: true }, false);
  const { findings, gaps } = combine(sent.map(({ root }) => root));
  const all = [...configs.flatMap((config) => config.findings), ...own, ...findings];
  return {
    objects: sent.flatMap(({ root }) => wholeObjects(root.objects, gapsOf(root))),
    findings: tidyFindings(all),
    gaps: tidyGaps(gaps),
  };
}

/** Renders each root within its own repository. A broken one does not stop the others. */
export async function readSources(given: SourceRequest, looksUp: boolean): Promise<Sources> {
  let count = 0;
  const onRoot = (): void => given.onStatus?.(`Read ${counted(++count, "source")}`);
  const cwd = realpathSync.native(given.cwd);
  const request = { ...given, cwd, onRoot, secrecy: secrecyOf({ ...given, cwd }) };
  const plan = await planTargets(request, looksUp);
  const readings = new Map<string, Promise<Discovered>>();
  const found = await Promise.all(
    [...plan.targets, ...(given.fallbacks ?? [])].map(async (target) => {
      const settings = JSON.stringify([target.variables, target.locals]);
      const key = [target.path, target.isStdin, target.isSearched, target.isListed, settings].join("\n");
      const scope = scopeOf(target, request);
      const reading =
        readings.get(key) ??
        readTarget(target, { ...request, targets: plan.targets }, scope).then((each) =>
          withEnvironments(each, scope, plan.targets),
        );
      readings.set(key, reading);
      const read = await reading;
      const roots = request.isSending ? await withPassedOver(read.roots, scope) : read.roots;
      return { ...read, roots, to: target.to, isFallback: target.isFallback, settings };
    }),
  );
  given.onStatus?.();
  noteInputs([...plan.configs, ...found.flatMap(({ roots }) => roots)], given);
  // Sources may overlap, and a root that two of them hold goes to the clusters of both.
  const sent = new Map<string, SentRoot>();
  const named = found.flatMap(({ roots, isFallback }) => (isFallback ? [] : roots));
  for (const { roots, to, isFallback, settings } of found) {
    for (const root of roots.filter((each) => !isFallback || !isCovered(each, named))) {
      const key = [root.kind, labelOf(root), settings].join("\n");
      const earlier = sent.get(key);
      sent.set(key, { root, to: earlier ? earlier.to && to && new Set([...earlier.to, ...to]) : to });
    }
  }
  const unlinked = [...sent.values()];
  const linked = await link(
    unlinked.map(({ root }) => root),
    given.features.sources,
  );
  const finished = linked.parts.map((root, index) => ({
    root: root === unlinked[index]?.root ? root : withStatus(root, given.features),
    to: unlinked[index]?.to,
  }));
  const sources: Sources = {
    ...plan,
    features: given.features,
    scope: plan.targets[0] && scopeOf(plan.targets[0], request),
    searched: found.flatMap(({ folder }) => folder ?? []),
    secrecy: request.secrecy,
    sent: await withSecretsMarked(finished, plan.configs, request.secrecy, given.features.sources),
    skipped: new Map(found.flatMap(({ skipped }) => [...skipped])),
    findings: [...found.flatMap(({ findings }) => findings), ...linked.findings()].map((finding) =>
      // One empty folder is odd, but a run that read nothing must not pass.
      finding.rule === NO_ROOT && sent.size === 0 ? errorAt(finding, finding) : finding,
    ),
  };
  given.onRead?.(sources);
  return sources;
}

function noteInputs(readers: readonly Pick<Root, "inputs">[], request: SourceRequest): void {
  for (const { inputs } of readers) for (const path of inputs) request.inputs?.add(path);
}

/** Whether other roots have read all the files that a root has. */
function isCovered({ inputs, files }: Root, others: readonly Root[]): boolean {
  const own = [...inputs].filter((path) => orNothing(() => files.kind(path)) === "file");
  return own.every((path) => others.some((other) => other.inputs.has(path)));
}

function scopeOf(
  target: ReadTarget,
  request: SourceRequest & Pick<RootScope, "onRoot" | "secrecy">,
): RootScope {
  const {
    cwd,
    env,
    features,
    memo,
    onRoot,
    secrecy,
    allowRemote,
    enableHelm,
    defaultPlacement,
    variables = [],
  } = request;
  const varFiles = variableFilesIn(variables, cwd);
  const files = openRepository(
    target.repository,
    target.isNamed ? [target.path, ...varFiles] : varFiles,
    request,
  );
  const options = {
    allowRemote,
    enableHelm,
    defaultPlacement,
    isReview: request.isReview,
    variables: [...target.variables, ...variables],
    locals: { ...target.locals, ...request.locals },
  };
  return {
    files,
    cwd,
    env,
    options,
    features,
    sources: features.sources,
    memo,
    onRoot,
    secrecy,
    isSending: request.isSending,
    isPreview: request.isPreview,
  };
}

async function readTarget(
  { path, isStdin, isSearched, isListed }: ReadTarget,
  request: SourceRequest & Pick<ReadPlan, "targets">,
  scope: RootScope,
): Promise<Discovered> {
  const alone = (root: Root): Discovered => ({ roots: [root], skipped: new Map(), findings: [] });
  if (isStdin) return alone(await renderStdin(request.stdin ?? new Uint8Array(), scope));
  const { files, sources } = scope;
  const searchIn = (folder: string): Promise<Discovered> => {
    const real = (each: string): string => orNothing(() => files.realPath(each)) ?? each;
    const named = request.targets
      .map((each) => each.path)
      .filter((each) => each !== folder && isInside(folder, each))
      .map(real);
    const deployed = isListed || request.isSending ? [{ path: real(folder), isRecursive: true }] : [];
    return search({ folder, deployed, named }, path, scope);
  };
  if (orNothing(() => files.kind(path)) === "directory") {
    const names = orNothing(() => files.list(path)) ?? [];
    const row = sources.find((each) => marks(each, "folder", names));
    const isRoot = row && !isSearched && !sources.some((each) => marks(each, "package", names));
    return isRoot ? alone(await renderRoot({ path }, rootKindOf(row), scope)) : searchIn(path);
  }
  const { is, row } = fileTypeOf(path, sources, files);
  if (is === "package") return searchIn(dirname(path));
  const own = (is === "folder" || is === "file") && row ? row : plainSource(scope);
  return alone(await renderRoot({ path }, rootKindOf(own), scope));
}

/** Standard input is read as a file in the working directory. */
async function renderStdin(bytes: Uint8Array, scope: RootScope): Promise<Root> {
  const { files: disk, cwd } = scope;
  const path = join(cwd, "<stdin>");
  const files: Files = {
    ...disk,
    read: (each) => (each === path ? decodeText(disk.display(path), bytes) : disk.read(each)),
  };
  const root = await renderRoot({ path }, rootKindOf(plainSource(scope)), { ...scope, files });
  return { ...root, location: cwd };
}

async function search(request: SearchRequest, named: string, scope: RootScope): Promise<Discovered> {
  const { discover } = await import("./discover/discover.ts");
  const start = startOf(scope.files.display(named));
  try {
    const found = await discover(request, scope);
    return found.roots.length > 0
      ? found
      : { ...found, findings: [...found.findings, warningAt(start, noRoot(start.file))] };
  } catch (error) {
    return { roots: [], skipped: new Map(), findings: [errorAt(start, fileProblem(error))] };
  }
}

const NO_ROOT = "source/no-root";

function noRoot(folder: string): Problem {
  return {
    rule: NO_ROOT,
    message: `nothing to read was found in ${folder}`,
    hint: "name a folder with manifests, a kustomization, a generator config or Terraform files",
  };
}
