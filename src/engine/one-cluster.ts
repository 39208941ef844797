import { EVERYTHING } from "../core/extent.ts";
import { tidyFindings } from "../core/finding.ts";
import { didYouMean } from "../core/suggest.ts";
import { templatedPaths } from "../model/placed.ts";
import type { Rendered } from "../model/rendered.ts";
import { heldOf } from "./deliver/destination.ts";
import { wholeObjects } from "./gaps.ts";
import { loadFleet } from "./load.ts";
import type { SourceRequest } from "./sources.ts";

/** What one cluster is sent. Mistakes and unknowns count only if they bear on it. Rejects for an unknown name. */
export async function renderCluster(name: string, request: SourceRequest): Promise<Rendered> {
  const { destinations, clusters, roots, findings, deliverers } = await loadFleet({
    ...request,
    focus: name,
    isForPrinting: true,
    isSending: true,
  });
  const destination = destinations.find((each) => each.clusters.includes(name));
  if (!destination && findings.some(({ severity }) => severity === "error"))
    return { objects: [], findings, gaps: [] };
  if (!destination) {
    const names = (clusters ?? []).map((cluster) => cluster.name);
    throw new Error(
      `there is no cluster named ${name}; ${didYouMean(name, names, "list it in fleetward.yaml")}`,
    );
  }
  const used = new Set(destination.objects.map(({ root }) => root));
  const own = roots.filter(({ path }) => used.has(path)).flatMap((root) => root.findings);
  // A note says that more may arrive than is printed, and leaves what is printed whole.
  const gaps = destination.coverage(EVERYTHING).gaps;
  const lacking = gaps.filter(({ severity }) => severity === "warning");
  // A policy is whole with its templates unfilled. The objects that it would make of them are not.
  const held = heldOf(destination.objects, deliverers).filter(
    (placed) => templatedPaths(placed).length === 0,
  );
  return {
    objects: wholeObjects(
      held,
      gaps.filter(({ cause }) => cause !== "template"),
    ),
    findings: tidyFindings([...findings, ...own, ...gaps.filter(({ severity }) => severity !== "warning")]),
    gaps: lacking,
  };
}
