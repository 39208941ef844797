import { resolve } from "node:path";
import { noticeSignals } from "../../adapters/early-exit.ts";
import { FileError, orNothing, type Files } from "../../core/files.ts";
import { errorAt, hasErrors, tidyFindings, type Problem } from "../../core/finding.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { oncePer } from "../../core/memo.ts";
import { startOf } from "../../core/origin.ts";
import { isList, isMap, type Value } from "../../core/value.ts";
import { SOPS_MARK } from "../../core/well-known.ts";
import type { RenderRequest } from "../../model/context.ts";
import type { Features } from "../../model/features.ts";
import type { Root } from "../../model/fleet.ts";
import { gapAt, tidyGaps } from "../../model/gap.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import type { Row } from "../../model/row.ts";
import { contextOf, type RenderScope } from "../context.ts";
import { isHarmless } from "../gaps.ts";
import { excuseStandIns } from "../stand-ins.ts";
import { Trace, type Checkout } from "../trace.ts";

export interface Traced {
  readonly result: Rendered;
  readonly trace: Trace;
}

/** May answer for a root that was rendered before under the same key. */
export type RenderMemo = (key: string, around: Checkout, render: () => Promise<Traced>) => Promise<Traced>;

/** What roots are found and rendered with. */
export interface RootScope extends RenderScope {
  readonly features: Features;
  /** Whether the objects are printed or applied, rather than reviewed. */
  readonly isSending?: boolean;
  readonly memo?: RenderMemo;
  readonly onRoot?: () => void;
}

/** Renders one root, noting what it reads. Whatever goes wrong stays within it. */
export async function renderRoot(request: RenderRequest, kind: string, scope: RootScope): Promise<Root> {
  const place = placeOf(request.path, kind, scope);
  async function render(): Promise<Traced> {
    const trace = new Trace(scope);
    const result = await contextOf(scope, trace)
      .render(request)
      .then(refuseVast)
      .catch((error: unknown) =>
        rendered({
          findings: [
            errorAt((error instanceof FileError && error.at) || startOf(place.path), problemOf(error, scope)),
          ],
        }),
      );
    const known = excuseStandIns(result);
    return {
      result: trace.hasRead(SOPS_MARK)
        ? (await import("./ciphertext.ts")).withoutCiphertext(known, scope)
        : known,
      trace,
    };
  }
  const { result, trace } = await (scope.memo?.(
    [kind, place.path, place.settings].join("\n"),
    scope,
    render,
  ) ?? render());
  scope.onRoot?.();
  await noticeSignals();
  const { inputs } = trace;
  return withStatus({ ...(await excuseIgnored(result, inputs, scope)), ...place, inputs }, scope.features);
}

/** The part of a root that is known before it is rendered. */
export function placeOf(
  location: string,
  kind: string,
  { files, cwd, options }: Pick<RenderScope, "files" | "cwd" | "options">,
): Pick<Root, "path" | "location" | "kind" | "files" | "cwd" | "settings"> {
  const variables = options.variables?.map((input) =>
    "file" in input ? files.display(resolve(cwd, input.file)) : input,
  );
  const settings = JSON.stringify([variables, options.locals]);
  return { path: files.display(location), location, kind, files, cwd, settings };
}

/** A loop or a generator can share one large value among many objects, and everything later copies it. */
function refuseVast(result: Rendered): Rendered {
  let budget: number = LIMITS.rootBytes;
  function fits(value: Value | undefined): boolean {
    budget -= typeof value === "string" ? value.length + 4 : 4;
    if (isList(value)) return budget >= 0 && value.every(fits);
    if (isMap(value)) for (const key in value) if (!fits(key) || !fits(value[key])) return false;
    return budget >= 0;
  }
  if (result.objects.every(({ object }) => fits(object))) return result;
  throw new FileError({
    rule: "source/limit",
    message: `the objects of this source are larger than the limit of ${inMebibytes(LIMITS.rootBytes)}`,
    hint: "look for a large value that is repeated, or split the source",
  });
}

function problemOf(error: unknown, { env }: Checkout): Problem {
  if (error instanceof FileError) return error.problem;
  if (env.FLEETWARD_DEBUG) throw error;
  const message = `this source could not be rendered: ${(error as Error).message}`;
  return { rule: "source/failed", message, hint: "run again with FLEETWARD_DEBUG=1 to see where" };
}

/** An absent file that Git ignores, such as one of secrets, is supplied at deployment: unknown, but no mistake. */
async function excuseIgnored(
  result: Rendered,
  inputs: ReadonlySet<string>,
  { files, env }: Checkout,
): Promise<Rendered> {
  const missing = result.findings.filter(({ rule }) => rule === "source/missing-file");
  if (missing.length === 0) return result;
  const { isGitTop, isIgnored } = await import("../../adapters/git.ts");
  const excused = new Set<(typeof missing)[number]>();
  for (const path of isGitTop(files.root) ? [...inputs].filter((input) => isAbsent(input, files)) : []) {
    // The missing file must have been asked for by another file, not by the user.
    const shown = files.display(path);
    const about = missing.filter(({ message, file }) => file !== shown && message.startsWith(`${shown} `));
    if (about.length > 0 && (await isIgnored(files.root, path, env)))
      about.forEach((each) => excused.add(each));
  }
  const gaps = [...excused].map((finding) =>
    gapAt(
      finding,
      {
        rule: "source/ignored-input",
        message: `${finding.message}, and Git ignores it`,
        hint: "create it before this run, or commit it",
      },
      { cause: "unreadable" },
    ),
  );
  const findings = result.findings.filter((finding) => !excused.has(finding));
  return { ...result, findings, gaps: [...result.gaps, ...gaps] };
}

function isAbsent(path: string, files: Files): boolean {
  return orNothing(() => files.kind(path)) === undefined;
}

const reasonWordsOf = oncePer((features: Features) => {
  const rows: Row<unknown>[] = Object.values(features).flat();
  return new Map(rows.flatMap(({ reasons = {} }) => Object.entries(reasons)));
});

/** Works out the status from the findings. Call it again after adding any. */
export function withStatus(root: Omit<Root, "status" | "reasons">, features: Features): Root {
  const [findings, gaps] = [tidyFindings(root.findings), tidyGaps(root.gaps)];
  const causes = [
    ...findings.filter(({ severity }) => severity === "error"),
    ...gaps.filter((gap) => !isHarmless(gap, features)),
  ];
  const reasons = causes.map(
    ({ rule }) => reasonWordsOf(features).get(rule) ?? rule.replace(/^source\//, "").replaceAll(/[/-]/g, " "),
  );
  const status = hasErrors(findings) ? "failed" : causes.length > 0 ? "partial" : "complete";
  return { ...root, findings, gaps, status, reasons: [...new Set(reasons)] };
}
