import { hasErrors, type Finding } from "./core/finding.ts";
import { HiddenWords } from "./core/hidden-words.ts";
import { formatPosition } from "./core/origin.ts";
import type { ValueMap } from "./core/value.ts";
import type { RenderOptions } from "./model/context.ts";
import { renderSources, type SourceRequest } from "./engine/sources.ts";
import type { AuditResult } from "./model/results/audit.ts";
import type { CheckFinding, CheckResult } from "./model/results/check.ts";
import type { Change, DiffResult } from "./model/results/diff.ts";

export type { AuditResult, Change, DiffResult };
export type { CheckFinding, CheckResult, Finding };

/** A Kubernetes object. An integer too large for a `number` is a `bigint`. */
export type KubernetesObject = ValueMap;

export interface SourceOptions extends RenderOptions {
  /** Files and folders, as on the command line. The default is `.`. */
  readonly paths?: readonly string[];
  /** What paths are relative to. The default is the working directory. */
  readonly cwd?: string;
}

export interface BuildOptions extends SourceOptions {
  /** Return what is known even if other parts cannot be evaluated offline. Errors still reject. */
  readonly allowPartial?: boolean;
  /** Called for each warning, and for each part that `allowPartial` leaves out. */
  readonly onWarning?: (finding: Finding) => void;
}

/** The sources have mistakes, or parts that cannot be evaluated. */
export class SourceError extends Error {
  override readonly name = "SourceError";
  readonly findings: readonly Finding[];

  constructor(findings: readonly Finding[]) {
    super(findings.map((finding) => `${formatPosition(finding)}: ${finding.message}`).join("\n"));
    this.findings = findings;
  }
}

function requestOf<T extends SourceOptions>(
  options: T,
): T & Required<Pick<SourceRequest, "cwd" | "env" | "hidden">> {
  return { ...options, cwd: options.cwd ?? process.cwd(), env: process.env, hidden: new HiddenWords() };
}

/** The objects that `fleetward build -o json` prints. Rejects with a `SourceError` where that exits 1. */
export async function build(options: BuildOptions = {}): Promise<KubernetesObject[]> {
  const request = requestOf(options);
  const { objects, findings, unknowns } = await renderSources(request);
  const all = request.hidden.conceal([...findings, ...unknowns]);
  if (hasErrors(findings) || (unknowns.length > 0 && !options.allowPartial)) throw new SourceError(all);
  for (const finding of all) options.onWarning?.(finding);
  // Inside, objects share their parts; a caller may want to change one.
  return objects.map(({ object }) => structuredClone(object));
}

export interface CheckOptions extends SourceOptions {
  /** Cluster names and label requirements, as for `--clusters`. */
  readonly clusters?: string;
  /** A file written by `fleetward check --write-baseline`. */
  readonly baseline?: string;
}

/**
 * What `fleetward check -o json` prints. Mistakes in the sources are findings, not rejections, and an
 * empty list is an all clear only when `summary.coverage` is `complete`.
 */
export async function check(options: CheckOptions = {}): Promise<CheckResult> {
  const [{ loadFleet }, { checkFleet }, { readBaseline }] = await Promise.all([
    import("./engine/load.ts"),
    import("./engine/check/check.ts"),
    import("./engine/check/baseline.ts"),
  ]);
  const request = requestOf(options);
  const baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline, request.cwd);
  const fleet = await loadFleet(request);
  return request.hidden.conceal((await checkFleet(fleet, new Date())).against(baseline));
}

export interface DiffOptions extends SourceOptions {
  /** A Git revision or a folder. `paths` lie within each side. */
  readonly base: string;
  /** A Git revision or a folder. The default is the working tree. */
  readonly head?: string;
  /** False compares with `base` itself, as `--no-merge-base` does. */
  readonly mergeBase?: boolean;
  /** Cluster names and label requirements, as for `--clusters`. */
  readonly clusters?: string;
}

/** What `fleetward diff -o json` prints. What cannot be evaluated is a change with the effect `unknown`. */
export async function diff(options: DiffOptions): Promise<DiffResult> {
  const { diffFleet } = await import("./engine/diff/diff.ts");
  const request = requestOf(options);
  return request.hidden.conceal(await diffFleet(request));
}

export interface AuditOptions extends SourceOptions {
  /** Folders, as for `--snapshot`. */
  readonly snapshots?: readonly string[];
  /** Live clusters. With neither these nor snapshots, every cluster of `fleetward.yaml` is read live. */
  readonly contexts?: readonly string[];
  readonly kubeconfig?: string;
  /** Cluster names and label requirements, as for `--clusters`. */
  readonly clusters?: string;
  /** Only these policies, each as `NAME` or `NAMESPACE/NAME`. */
  readonly policies?: readonly string[];
  /** The given cluster that answers the lookups of hub templates. */
  readonly hub?: string;
}

/** What `fleetward audit -o json` prints. It is an all clear only when `summary.verdict` is `Compliant`. */
export async function audit(options: AuditOptions = {}): Promise<AuditResult> {
  const [{ prepareSurvey }, { auditFleet }] = await Promise.all([
    import("./engine/audit/survey.ts"),
    import("./engine/audit/audit.ts"),
  ]);
  const request = requestOf(options);
  return request.hidden.conceal(await auditFleet(await prepareSurvey(request)));
}
