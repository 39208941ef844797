import { errorAt, hasErrors, warningAt } from "../../core/finding.ts";
import { unpackLists } from "../../core/lists.ts";
import { duplicateObjects } from "../../core/object-checks.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Rendered } from "../../model/rendered.ts";
import { fileSource } from "../../core/text-source.ts";
import { listAt, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { RenderContext } from "../../model/context.ts";
import { inKustomizeOrder, listedObjects } from "./direct.ts";
import { failureFinding, stoppedProblem } from "./failure.ts";
import { KUSTOMIZE_NOT_INSTALLED } from "./kustomization.ts";
import type { Layer } from "./layer.ts";
import { Reach } from "./reach.ts";
import { Stage } from "./stage.ts";
import { traceObjects } from "./trace.ts";
import { TreeReader, type TreeServices } from "./tree.ts";

interface KustomizationRequest {
  readonly directory: string;
  /** `kustomize build` sorts its output; inside a generator, the declared order is kept. */
  readonly order: "sorted" | "declared";
  /** The kustomizations being built around this one. */
  readonly trail: readonly string[];
  readonly generate: TreeServices["generate"];
}

/** Builds a kustomization. Throws a `FileError` when the folder is not one. */
export async function renderKustomization(
  request: KustomizationRequest,
  context: RenderContext,
): Promise<Rendered> {
  const reach = new Reach(context);
  const reader = new TreeReader(reach, {
    generate: request.generate,
    build: (layer) => build(layer, "declared", reach),
  });
  const objects = await build(await reader.layer(request.directory, request.trail), request.order, reach);
  return { objects, findings: reach.findings, unknowns: reach.unknowns };
}

async function build(
  layer: Layer,
  order: KustomizationRequest["order"],
  reach: Reach,
): Promise<readonly Sourced[]> {
  const listed = listedObjects(layer);
  if (!listed) return buildWithKustomize(layer, order, reach);
  const objects = order === "sorted" ? inKustomizeOrder(listed) : listed;
  return reach.take({ objects, findings: duplicateObjects(listed), unknowns: [] });
}

async function buildWithKustomize(
  layer: Layer,
  order: KustomizationRequest["order"],
  reach: Reach,
): Promise<Sourced[]> {
  const { object, origin } = layer.kustomization;
  const notes = listAt(object, "buildMetadata");
  const wantsNotes = notes.includes("originAnnotations");
  const overrides: ValueMap = {
    buildMetadata: wantsNotes ? notes : [...notes, "originAnnotations"],
    ...(order === "declared" && !object.sortOptions ? { sortOptions: { order: "fifo" } } : {}),
  };
  const stage = new Stage(layer, overrides, reach);
  const { env, options } = reach.context;
  const { runKustomize } = await import("../../adapters/kustomize.ts");
  const result = await runKustomize({
    files: stage.files,
    root: stage.root,
    enableHelm: options.enableHelm === true,
    env,
  });

  if (result.status === "built") {
    // The output is Go's own YAML, in which every string that needs quotes has them.
    const built = readObjects(fileSource(origin([]).file, result.yaml), "kubectl");
    for (const finding of built.findings) reach.findings.push(errorAt(origin([]), finding));
    const objects = built.objects.map((source) => source.object);
    // Kustomize passes on a wrapper whose kind is no List, and kubectl then applies its items.
    return unpackLists(traceObjects(objects, stage, wantsNotes, reach.files));
  }
  if (result.status === "not-installed") {
    reach.unknown(origin, {
      rule: KUSTOMIZE_NOT_INSTALLED,
      message: "this kustomization needs Kustomize, and neither kustomize nor kubectl is on PATH",
      hint: "install either one",
    });
    return [];
  }
  if (result.status === "stopped") {
    reach.findings.push(errorAt(origin([]), stoppedProblem(result.limit)));
    return [];
  }
  const failure = failureFinding(result.message, stage, reach.files);
  // With parts left out, a patch may simply have lost its target.
  if (hasErrors(reach.findings)) return [];
  if (reach.unknowns.length > 0) reach.unknowns.push(warningAt(failure, failure));
  else reach.findings.push(failure);
  return [];
}
