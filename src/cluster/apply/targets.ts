import { errorAt, hasErrors, tidyFindings, type Finding } from "../../core/finding.ts";
import { HIDDEN, masked } from "../../core/masking.ts";
import { missingFields } from "../../core/object-checks.ts";
import type { Sourced } from "../../core/origin.ts";
import { unshownPaths } from "../../core/sensitive.ts";
import { didYouMean } from "../../core/suggest.ts";
import { valueAt } from "../../core/value.ts";
import { wholeObjects } from "../../engine/gaps.ts";
import { provenanceOf } from "../../engine/provenance.ts";
import { readSources, type SourceRequest, type Sources } from "../../engine/sources.ts";
import { selectClusters } from "../../model/cluster-filter.ts";
import type { Cluster, Root } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";
import { rootKindOf } from "../../model/source.ts";
import { lifecycleMistakes, severalClusters } from "./lifecycles.ts";
import type { ApplyTarget, Wanted } from "./model.ts";

const IDENTITY = [["apiVersion"], ["kind"], ["metadata", "name"]];

interface TargetRequest extends SourceRequest {
  readonly contexts: readonly string[];
  readonly clusters?: string;
}

export interface Targets {
  readonly targets: readonly ApplyTarget[];
  /** Of the roots that these clusters are sent, and of no others. */
  readonly findings: readonly Finding[];
  readonly gaps: readonly Gap[];
  /** Why absence from these objects would not prove that something left the sources. */
  readonly whyNotWhole: string | undefined;
}

/**
 * Renders the sources and says which cluster gets what. It stops short of placement: a policy goes to its
 * hub as it is, so a template that only the hub can fill does not hold it back.
 */
export async function loadTargets(request: TargetRequest): Promise<Targets> {
  const sources = await readSources({ ...request, isSending: true }, true);
  const [config, other] = sources.configs;
  if (other)
    throw new Error(`one run applies one fleet; run once for ${config?.shown} and once for ${other.shown}`);
  const own = [...(config?.findings ?? []), ...sources.findings];
  // A broken config may send a source to the wrong clusters, so not even a part of it is applied.
  if (config && (hasErrors(config.findings) || config.gaps.length > 0)) {
    const findings = tidyFindings([...own, ...config.gaps.map((gap) => errorAt(gap, gap))]);
    return { targets: [], findings, gaps: [], whyNotWhole: `${config.shown} has mistakes` };
  }
  const chosen = chooseClusters(config?.clusters, request).map((cluster) => ({
    ...cluster,
    roots: sources.sent.filter(({ to }) => !to || to.has(cluster.name ?? "")).map(({ root }) => root),
  }));
  const roots = [...new Set(chosen.flatMap((cluster) => cluster.roots))];
  const wanted = new Map(roots.map((root) => [root, wantedFrom(root, sources)]));
  const objectsOf = (root: Root): Wanted[] => wanted.get(root) ?? [];
  const apart = chosen.flatMap((cluster) => severalClusters(cluster.roots, objectsOf));
  const findings = tidyFindings([
    ...own,
    ...roots.flatMap((root) => root.findings),
    ...roots.flatMap(({ objects }) => objects.flatMap((each) => missingFields(each, IDENTITY))),
    ...lifecycleMistakes(roots.flatMap(objectsOf)),
    ...apart,
  ]);
  const gaps = tidyFindings(roots.flatMap((root) => root.gaps));
  if (apart.length > 0)
    return { targets: [], findings, gaps, whyNotWhole: "a source is meant for several clusters" };
  return {
    targets: chosen.map(({ name, context, roots: sent }) => ({
      name,
      context,
      objects: sent.flatMap(objectsOf).filter(({ life }) => !life.mistake),
      letGo: sent.flatMap((root) => root.letGo ?? []),
      provenance: provenanceOf(sources, request, config?.clusters && name),
    })),
    findings,
    gaps,
    whyNotWhole: whyNotWhole(sources, findings, gaps),
  };
}

function wantedFrom(root: Root, { features }: Sources): Wanted[] {
  const mayHaveBeenSensitive = features.sources.some(
    (row) => row.sensitiveFiles && rootKindOf(row) === root.kind,
  );
  return wholeObjects(root.objects, gapsOf(root))
    .filter((source) => missingFields(source, IDENTITY).length === 0)
    .map(({ object, origin, lifecycle }) => ({
      object,
      origin,
      mayHaveBeenSensitive,
      hasHiddenValues: hasHiddenValues({ object, origin }),
      life: lifecycle?.() ?? {},
    }));
}

function hasHiddenValues(source: Sourced): boolean {
  const paths = unshownPaths(source);
  if (paths.length === 0) return false;
  const shown = masked(source.object);
  return paths.some((path) => valueAt(shown, ...path) !== HIDDEN);
}

function whyNotWhole(
  sources: Sources,
  findings: readonly Finding[],
  gaps: readonly Finding[],
): string | undefined {
  if (hasErrors(findings) || gaps.length > 0) return "parts of the sources failed or are unknown";
  if (sources.isPart) return "only some of the sources of fleetward.yaml were named";
  const empty = findings.find(({ rule }) => rule === "source/no-root");
  return empty && `${empty.file} holds no source`;
}

function chooseClusters(
  listed: readonly Cluster[] | undefined,
  { contexts, clusters: selector }: TargetRequest,
): Pick<ApplyTarget, "name" | "context">[] {
  const clusters = selector === undefined ? listed : selectClusters(selector, listed);
  if (!clusters)
    return (contexts.length > 0 ? contexts : [undefined]).map((name) => ({ name, context: name }));
  const known = clusters.map(({ kubeContext }) => kubeContext);
  const stranger = contexts.find((context) => !known.includes(context));
  if (stranger !== undefined) {
    const hint = didYouMean(stranger, known, "list it under clusters, or map a cluster to it under contexts");
    throw new Error(`no chosen cluster of fleetward.yaml has the context "${stranger}"; ${hint}`);
  }
  const chosen = clusters.filter(
    ({ kubeContext }) => contexts.length === 0 || contexts.includes(kubeContext),
  );
  const shared = chosen.find(
    ({ kubeContext }) => known.indexOf(kubeContext) !== known.lastIndexOf(kubeContext),
  );
  // Each would overwrite, and prune, what the other is sent.
  if (shared)
    throw new Error(`several clusters have the context "${shared.kubeContext}"; choose one with --clusters`);
  return chosen.map(({ name, kubeContext }) => ({ name, context: kubeContext }));
}
