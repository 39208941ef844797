import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { decodeText } from "../adapters/files.ts";
import { fileProblem, type Files } from "../core/files.ts";
import { errorAt, tidyFindings, warningAt, type Finding, type Problem } from "../core/finding.ts";
import type { HiddenWords } from "../core/hidden-words.ts";
import { startOf } from "../core/origin.ts";
import { combine, rendered, type Rendered } from "../model/rendered.ts";
import { counted } from "../core/words.ts";
import type { AccessModel } from "../apis/rbac/access-model.ts";
import { holdsAccess } from "../sources/access/recognise.ts";
import type { RenderContext, RenderOptions } from "../model/context.ts";
import type { Discovered } from "./discover/discover.ts";
import { fileTypeOf } from "./discover/file-types.ts";
import { openRepository, orNothing } from "./discover/repository.ts";
import { renderRoot, withStatus } from "./discover/root.ts";
import { leftOut, wholeObjects, type Reading } from "./left-out.ts";
import type { Root, RootKind } from "../model/fleet.ts";
import { renderPath, renderYaml, rootKindOf } from "./render.ts";
import { secrecyOf, withSecretsMarked } from "./secrecy.ts";
import { planTargets, type Plan, type Target } from "./targets.ts";

export interface SourceRequest extends RenderOptions {
  /** Files and folders, relative to `cwd`; `-` stands for `stdin`. None means `.`. */
  readonly paths?: readonly string[];
  readonly cwd: string;
  readonly env: RenderContext["env"];
  readonly stdin?: Uint8Array;
  /** Respells each path in roots and positions. It is given the path relative to `cwd`, with `/`. */
  readonly display?: (path: string) => string;
  /** Is told what the work has come to, and nothing when a stage ends. */
  readonly onStatus?: (text?: string) => void;
  /** Gains every absolute path that the roots and configs read or looked for. */
  readonly inputs?: Set<string>;
  /** Is told the secret words of the sources. Whatever is said about them must pass its `conceal`. */
  readonly hidden?: HiddenWords;
  /** Copies of ignored files, which Git does not know as such. Absolute paths. */
  readonly ignoredCopies?: ReadonlySet<string>;
  /** Set when the objects are to be printed, and not reported on. */
  readonly isForPrinting?: boolean;
}

export interface SentRoot {
  readonly root: Root;
  /** Cluster names. Undefined means every cluster. */
  readonly to: ReadonlySet<string> | undefined;
}

export interface Sources extends Plan {
  readonly sent: readonly SentRoot[];
  /** The reason for each absolute path that was not read. */
  readonly skipped: ReadonlyMap<string, string>;
  readonly readings: readonly Reading[];
  /** The folders in which roots were looked for. */
  readonly searched: readonly string[];
  /** That of the first source. */
  readonly context: RenderContext | undefined;
  /** Those that belong to no root, apart from a config's. */
  readonly findings: readonly Finding[];
  /** The access files among the sources, with their users and accounts. */
  readonly accessModels: readonly AccessModel[];
}

/** The objects of every root that the paths stand for. */
export async function renderSources(request: SourceRequest): Promise<Rendered> {
  const sources = await readSources(request, false);
  const { sent, configs, findings: own } = sources;
  const { objects, findings, unknowns } = combine([
    ...sent.map(({ root }) => ({ ...root, objects: wholeObjects(root) })),
    rendered({ unknowns: await leftOut(sources) }),
  ]);
  const all = [...configs.flatMap((config) => config.findings), ...own, ...findings];
  return { objects, findings: tidyFindings(all), unknowns: tidyFindings(unknowns) };
}

/** Renders each root within its own repository. A broken one does not stop the others. */
export async function readSources(given: SourceRequest, looksUp: boolean): Promise<Sources> {
  let count = 0;
  const onRoot = (): void => given.onStatus?.(`Read ${counted(++count, "source")}`);
  const cwd = realpathSync.native(given.cwd);
  const request = { ...given, cwd, onRoot, secrecy: secrecyOf({ ...given, cwd }) };
  const plan = await planTargets(request, looksUp);
  const accessModels: AccessModel[] = [];
  const readings = new Map<string, Promise<Discovered>>();
  const found = await Promise.all(
    plan.targets.map(async (target) => {
      const settings = JSON.stringify([target.variables, target.locals]);
      const key = [target.path, target.isStdin, settings].join("\n");
      const context = { ...contextOf(target, request), accessModels };
      const reading = readings.get(key) ?? readTarget(target, request, context);
      readings.set(key, reading);
      return { ...(await reading), context, to: target.to, settings };
    }),
  );
  given.onStatus?.();
  for (const { inputs } of [...plan.configs, ...found.flatMap(({ roots }) => roots)])
    for (const path of inputs) given.inputs?.add(path);
  // Sources may overlap, and a root that two of them hold goes to the clusters of both.
  const sent = new Map<string, SentRoot>();
  for (const { roots, to, settings } of found) {
    for (const root of roots) {
      const key = [root.kind, root.path, settings].join("\n");
      const earlier = sent.get(key);
      sent.set(key, { root, to: earlier ? earlier.to && to && new Set([...earlier.to, ...to]) : to });
    }
  }
  const expanded = await withAccess([...sent.values()], accessModels);
  return {
    ...plan,
    accessModels,
    readings: found,
    context: plan.targets[0] && contextOf(plan.targets[0], request),
    searched: found.flatMap(({ folder }) => folder ?? []),
    sent: await withSecretsMarked(expanded.sent, plan.configs, request.secrecy),
    skipped: new Map(found.flatMap(({ skipped }) => [...skipped])),
    findings: [...found.flatMap(({ findings }) => findings), ...expanded.findings].map((finding) =>
      // One empty folder is odd, but a run that read nothing must not pass.
      finding.rule === NO_ROOT && sent.size === 0 ? errorAt(finding, finding) : finding,
    ),
  };
}

function contextOf(target: Target, request: SourceRequest): RenderContext {
  const { cwd, env, variables = [] } = request;
  const varFiles = variables.flatMap((input) => ("file" in input ? [resolve(cwd, input.file)] : []));
  const files = openRepository(
    target.repository,
    target.isNamed ? [target.path, ...varFiles] : varFiles,
    request,
  );
  const options = {
    ...request,
    variables: [...target.variables, ...variables],
    locals: { ...target.locals, ...request.locals },
  };
  return { files, cwd, env, options };
}

async function readTarget(
  { path, isStdin }: Target,
  request: SourceRequest,
  context: RenderContext,
): Promise<Discovered> {
  const alone = (root: Root): Discovered => ({ roots: [root], skipped: new Map(), findings: [] });
  if (isStdin) {
    const read = async (own: RenderContext): Promise<Rendered> =>
      renderYaml(decodeText("<stdin>", request.stdin ?? new Uint8Array()), path, own);
    return alone(await renderRoot({ path, kind: "manifests", shown: "<stdin>" }, context, read));
  }
  const { files } = context;
  const kind = kindOf(path, files);
  if (kind && kind !== "kpt")
    return alone(await renderRoot({ path, kind }, context, (own) => renderPath(path, own)));
  const { discover } = await import("./discover/discover.ts");
  const start = startOf(files.display(path));
  try {
    const found = await discover(kind === "kpt" ? dirname(path) : path, context);
    return found.roots.length > 0
      ? found
      : { ...found, findings: [...found.findings, warningAt(start, noRoot(start.file))] };
  } catch (error) {
    return { roots: [], skipped: new Map(), findings: [errorAt(start, fileProblem(error))] };
  }
}

/** Undefined for a folder that is no root itself. */
function kindOf(path: string, files: Files): RootKind | undefined {
  if (orNothing(() => files.kind(path)) === "directory") return orNothing(() => rootKindOf(path, files));
  const { is } = fileTypeOf(basename(path), () => orNothing(() => files.read(path).text) ?? "");
  return is === "skipped" || is === "pass-store" ? "manifests" : is;
}

const NO_ROOT = "source/no-root";

function noRoot(folder: string): Problem {
  return {
    rule: NO_ROOT,
    message: `nothing to read was found in ${folder}`,
    hint: "name a folder with manifests, a kustomization, a generator config or Terraform files",
  };
}

async function withAccess(
  sent: readonly SentRoot[],
  models: AccessModel[],
): Promise<{ sent: readonly SentRoot[]; findings: readonly Finding[] }> {
  const roots = sent.map(({ root }) => root);
  if (models.length === 0 && !roots.some(holdsAccess)) return { sent, findings: [] };
  const parts = await (await import("../sources/access/link.ts")).expandSources(roots, models);
  return {
    sent: sent.map(({ root, to }, index) => ({ to, root: withStatus({ ...root, ...parts[index] }) })),
    findings: (parts[roots.length] ?? rendered({})).findings,
  };
}
