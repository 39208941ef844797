import { noticeSignals } from "../../adapters/early-exit.ts";
import { FileError, type Files } from "../../core/files.ts";
import { errorAt, hasErrors, tidyFindings, warningAt, type Problem } from "../../core/finding.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { startOf } from "../../core/origin.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import { isList, isMap, type Value } from "../../core/value.ts";
import type { RenderContext } from "../../model/context.ts";
import type { Root, RootKind } from "../../model/fleet.ts";
import { orNothing, recording } from "./repository.ts";

/** Renders one root, noting what it reads. Whatever goes wrong stays within it. */
export async function renderRoot(
  { path, kind, shown }: { readonly path: string; readonly kind: RootKind; readonly shown?: string },
  context: RenderContext,
  render: (context: RenderContext) => Promise<Rendered>,
): Promise<Root> {
  const inputs = new Set<string>();
  const display = shown ?? context.files.display(path);
  const run = context.options.memo?.({ path, kind, inputs }, context, render) ?? render;
  const result = await run({ ...context, files: recording(context.files, inputs) })
    .then(refuseVast)
    .catch((error: unknown) =>
      rendered({ findings: [errorAt(startOf(display), problemOf(error, context))] }),
    );
  context.options.onRoot?.();
  await noticeSignals();
  const judged = await excuseIgnored(result, inputs, context);
  return withStatus({ ...judged, path: display, location: path, kind, context, inputs });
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

function problemOf(error: unknown, { env }: RenderContext): Problem {
  if (error instanceof FileError) return error.problem;
  if (env.FLEETWARD_DEBUG) throw error;
  const message = `this source could not be rendered: ${(error as Error).message}`;
  return { rule: "source/failed", message, hint: "run again with FLEETWARD_DEBUG=1 to see where" };
}

/** An absent file that Git ignores, such as one of secrets, is supplied at deployment: unknown, but no mistake. */
async function excuseIgnored(
  result: Rendered,
  inputs: ReadonlySet<string>,
  context: RenderContext,
): Promise<Rendered> {
  const { files, env } = context;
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
  const unknowns = [...excused].map((finding) =>
    warningAt(finding, {
      rule: "source/ignored-input",
      message: `${finding.message}, and Git ignores it`,
      hint: "create it before this run, or commit it",
    }),
  );
  const findings = result.findings.filter((finding) => !excused.has(finding));
  return { ...result, findings, unknowns: [...result.unknowns, ...unknowns] };
}

function isAbsent(path: string, files: Files): boolean {
  return orNothing(() => files.kind(path)) === undefined;
}

const CAUSES: Readonly<Record<string, string>> = {
  "kustomize/remote": "remote base",
  "kustomize/helm": "Helm chart",
  "kustomize/plugin": "Kustomize plugin",
  "kustomize/not-installed": "Kustomize is not installed",
  "kpt/function": "kpt function",
  "policy/templated": "policy templates",
  "placement/not-in-sources": "placement not in the sources",
  "rbac/not-evaluated": "roles or bindings not judged in full",
  "firewall/not-analysed": "firewall rules not analysed",
  "secrets/unverified-recipients": "unverified recipients",
  "placement/undecided": "placement that only the hub can decide",
};

/** Works out the status from the findings. Call it again after adding any. */
export function withStatus(root: Omit<Root, "status" | "reasons">): Root {
  const [findings, unknowns] = [tidyFindings(root.findings), tidyFindings(root.unknowns)];
  const causes = [...findings.filter(({ severity }) => severity === "error"), ...unknowns];
  const reasons = causes.map(
    ({ rule }) => CAUSES[rule] ?? rule.replace(/^source\//, "").replaceAll(/[/-]/g, " "),
  );
  const status = hasErrors(findings) ? "failed" : unknowns.length > 0 ? "partial" : "complete";
  return { ...root, findings, unknowns, status, reasons: [...new Set(reasons)] };
}
