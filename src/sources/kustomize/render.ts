import { errorAt, hasErrors } from "../../core/finding.ts";
import { unpackLists } from "../../core/lists.ts";
import { duplicateObjects } from "../../core/object-checks.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { fileSource } from "../../core/text-source.ts";
import { listAt, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { ProgramOutput, RenderContext } from "../../model/context.ts";
import { gapAt } from "../../model/gap.ts";
import type { Rendered } from "../../model/rendered.ts";
import { inKustomizeOrder, listedObjects } from "./direct.ts";
import { failureFinding, stoppedProblem } from "./failure.ts";
import type { Layer } from "./layer.ts";
import { traceObjects } from "./origins.ts";
import { BuildSandbox } from "./sandbox.ts";
import { Stage } from "./stage.ts";
import { TreeReader } from "./tree.ts";

/** `kustomize build` sorts its output; inside a generator, the declared order is kept. */
type Order = "sorted" | "declared";

/** Builds a kustomization. Throws a `FileError` when the folder is not one. */
export async function renderKustomization(
  directory: string,
  trail: readonly string[] | undefined,
  context: RenderContext,
): Promise<Rendered> {
  const sandbox = new BuildSandbox(context);
  const reader = new TreeReader(sandbox, (layer) => build(layer, "declared", sandbox));
  const layer = await reader.layer(directory, trail ?? []);
  const objects = await build(layer, trail ? "declared" : "sorted", sandbox);
  const gaps = sandbox.gaps.size > 0 ? (await import("./basis.ts")).withKustomizeBasis(layer, sandbox) : [];
  return { objects, findings: sandbox.findings, gaps, facts: sandbox.facts };
}

async function build(layer: Layer, order: Order, sandbox: BuildSandbox): Promise<readonly Sourced[]> {
  const listed = listedObjects(layer);
  if (!listed) return buildWithKustomize(layer, order, sandbox);
  const objects = order === "sorted" ? inKustomizeOrder(listed) : listed;
  return sandbox.take({ objects, findings: duplicateObjects(listed), gaps: [] }, layer.directory);
}

async function buildWithKustomize(layer: Layer, order: Order, sandbox: BuildSandbox): Promise<Sourced[]> {
  const { object, origin } = layer.kustomization;
  const notes = listAt(object, "buildMetadata");
  const wantsNotes = notes.includes("originAnnotations");
  const overrides: ValueMap = {
    buildMetadata: wantsNotes ? notes : [...notes, "originAnnotations"],
    ...(order === "declared" && !object.sortOptions ? { sortOptions: { order: "fifo" } } : {}),
  };
  const stage = new Stage(layer, overrides, sandbox);
  const result = await runKustomize(stage, sandbox.context);
  const objectsOf = (yaml: string, from: Stage, isPlaceholder?: (built: ValueMap) => boolean): Sourced[] => {
    // The output is Go's own YAML, in which every string that needs quotes has them.
    const built = readObjects(fileSource(origin([]).file, yaml), "kubectl");
    for (const finding of built.findings) sandbox.findings.push(errorAt(origin([]), finding));
    const objects = built.objects.map((source) => source.object).filter((each) => !isPlaceholder?.(each));
    // Kustomize passes on a wrapper whose kind is no List, and kubectl then applies its items.
    return unpackLists(traceObjects(objects, from, wantsNotes, sandbox.files));
  };
  if (result.status === "succeeded") return objectsOf(result.stdout, stage);
  if (result.status === "failed" && sandbox.gaps.size > 0) {
    const filled = (await import("./placeholders.ts")).withPlaceholders(layer, stage, sandbox);
    const second = filled && new Stage(filled.layer, overrides, sandbox);
    const retried = second && (await runKustomize(second, sandbox.context));
    if (second && retried?.status === "succeeded")
      return objectsOf(retried.stdout, second, filled.isPlaceholder);
  }
  reportFailure(result, stage, origin, sandbox);
  return [];
}

function reportFailure(
  result: Exclude<ProgramOutput, { status: "succeeded" }>,
  stage: Stage,
  origin: Origin,
  sandbox: BuildSandbox,
): void {
  if (result.status === "not-installed") {
    const problem = {
      rule: "kustomize/not-installed",
      message: "this kustomization needs Kustomize, and neither kustomize nor kubectl is on PATH",
      hint: "install either one",
    };
    sandbox.gaps.set(gapAt(origin([]), problem, { cause: "unsupported", lacksProgram: true }), undefined);
    return;
  }
  if (result.status === "stopped") {
    sandbox.findings.push(errorAt(origin([]), stoppedProblem(result.limit)));
    return;
  }
  const failure = failureFinding(result.message, stage, sandbox.files);
  // With parts left out, a patch may simply have lost its target.
  if (hasErrors(sandbox.findings)) return;
  const [missing] = [...sandbox.gaps.keys()].filter(({ mayHide }) => mayHide.length > 0);
  if (missing) sandbox.gaps.set(gapAt(failure, failure, { cause: missing.cause }), undefined);
  else sandbox.findings.push(failure);
}

/** Runs the real Kustomize, or else the one inside kubectl, without plugins. */
async function runKustomize({ root, files }: Stage, context: RenderContext): Promise<ProgramOutput> {
  const args = [`./${root}`, ...(context.options.enableHelm ? ["--enable-helm"] : [])];
  const output = await context.run("kustomize", ["build", ...args], files);
  return output.status === "not-installed" ? context.run("kubectl", ["kustomize", ...args], files) : output;
}
