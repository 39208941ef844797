import { tidyFindings } from "../core/finding.ts";
import type { Rendered } from "../model/rendered.ts";
import { didYouMean } from "../core/suggest.ts";
import { appliedObjects } from "../apis/ocm/fragments.ts";
import { leftOut, wholeObjects } from "./left-out.ts";
import { fleetOf } from "./load.ts";
import { hubObjects } from "./deliver/destination.ts";
import { readSources, type SourceRequest } from "./sources.ts";

/** What one cluster is sent. Mistakes and unknowns count only if they bear on it. Rejects for an unknown name. */
export async function renderCluster(name: string, request: SourceRequest): Promise<Rendered> {
  const sources = await readSources({ ...request, isForPrinting: true }, true);
  const { destinations, clusters, roots, findings } = await fleetOf(sources, undefined, name);
  const destination = destinations.find((each) => each.clusters.includes(name));
  if (!destination && findings.some(({ severity }) => severity === "error"))
    return { objects: [], findings, unknowns: [] };
  if (!destination) {
    const names = (clusters ?? []).map((cluster) => cluster.name);
    throw new Error(
      `there is no cluster named ${name}; ${didYouMean(name, names, "list it in fleetward.yaml")}`,
    );
  }
  const used = new Set(destination.objects.map(({ root }) => root));
  const own = roots.filter(({ path }) => used.has(path)).flatMap((root) => root.findings);
  const { gaps } = destination;
  // What a hub's sources leave out may be a policy for this cluster.
  const hubs = sources.sent.flatMap(({ root, to }) => (hubObjects(root).length > 0 ? [...(to ?? [])] : []));
  const unread = await leftOut(sources, (to) => !to || [name, ...hubs].some((each) => to.has(each)));
  return {
    objects: wholeObjects({ objects: appliedObjects(destination.objects), findings: [], unknowns: gaps }),
    findings: tidyFindings([...findings, ...own, ...gaps.filter(({ severity }) => severity !== "warning")]),
    unknowns: tidyFindings([...gaps.filter(({ severity }) => severity === "warning"), ...unread]),
  };
}
