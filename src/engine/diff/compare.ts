import { posix } from "node:path";
import { noticeSignals } from "../../adapters/early-exit.ts";
import type { Analysis } from "../../model/analysis.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import type { Comparer, Comparison, DestinationDiff, FleetDiff } from "../../model/diff/comparison.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { both, type Blame, type Both } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { inputsOf, objectsIn, type Root } from "../../model/fleet.ts";
import { gapsOf } from "../../model/rendered.ts";
import { isNeeded } from "../../model/row.ts";
import type { SourceRow } from "../../model/source.ts";
import { seeingPast } from "./blind-spots.ts";
import { textOf } from "./changed-files.ts";
import { configChanges } from "./config.ts";
import { destinationDiffer } from "./destination-diff.ts";
import { explainerAt } from "./explained.ts";
import { gapChanges, isSameGap, type GapEdits } from "./gap-changes.ts";
import { objectChanges } from "./objects.ts";
import { comparable, placesOf, unsentPlaces } from "./places.ts";
import type { Side } from "./sides.ts";

interface Request {
  readonly sides: Both<Side>;
  readonly changed: ReadonlySet<string>;
  readonly blame: Blame;
  readonly edits: GapEdits;
}

export async function compareSides({ sides, changed, blame, edits }: Request): Promise<RawChange[]> {
  const gaps = edits.own;
  const loaded = both((side) => sides[side].fleet);
  const fleets = await comparable(loaded);
  const { sources, deliverers, analyses } = await featuresOf(fleets);
  const differ = destinationDiffer(fleets, blame, {
    deliverers,
    comparers: [...analyses, ...deliverers.values()],
  });
  const seePast = seeingPast(fleets, gaps, deliverers);
  const matched = placesOf(fleets, deliverers);
  const all = [...matched, ...unsentPlaces(fleets, matched)].map(seePast).map(differ);
  const places = all.filter(({ isInForce }) => isInForce);
  const diff: FleetDiff = {
    fleets,
    places,
    blame,
    changed,
    newGaps: gaps.head,
    isHeadLost: gaps.head.some(({ root }) => !root) && fleets.head.roots.length === 0,
    textOf: (side, file) => textOf(sides[side], file),
    clustersOf: (root) => clustersReached(root, places),
  };
  const comparisons = (features: Iterable<Comparer>): Comparison[] =>
    [...features].flatMap((each) => each.compare?.(diff) ?? []);
  const [ofDeployers, ofMeaning] = [comparisons(deliverers.values()), comparisons(analyses)];

  const atPlaces: RawChange[][] = [];
  for (const place of all) {
    const inForce = place.isInForce ? ofMeaning : [];
    const own = [...inForce, ...ofDeployers].flatMap((each) => each.changesAt?.(place) ?? []);
    const rest = objectChanges(place, explainerAt(place, ofDeployers, inForce), deliverers);
    atPlaces.push(
      [...own, ...rest].map((change) => ({ clusters: place.clusters, label: place.label, ...change })),
    );
    await noticeSignals();
  }
  return [
    ...atPlaces.flat(),
    ...ofMeaning.flatMap((each) => each.changes?.() ?? []),
    ...configChanges(loaded, blame),
    ...gapChanges(edits, diff, fleets.head.features),
    ...comparisons(sources).flatMap((each) => each.changes?.() ?? []),
    ...ofDeployers.flatMap((each) => each.changes?.() ?? []),
  ];
}

/** Those that either side needs. */
async function featuresOf({ base, head }: Both<LoadedFleet>): Promise<{
  sources: Comparer[];
  deliverers: Map<string, Deliverer>;
  analyses: Analysis[];
}> {
  const objects = [base, head].flatMap(objectsIn);
  const names = [...new Set([...base.roots, ...head.roots].flatMap(inputsOf))].map((file) =>
    posix.basename(file),
  );
  const { sources, deliverers, analyses } = head.features;
  const isRead = ({ files }: SourceRow): boolean =>
    files.some(({ name }) => names.some((each) => name.test(each)));
  const rows = deliverers.filter((row) => isNeeded(row, objects));
  return {
    sources: await Promise.all(
      sources.flatMap((row) => (row.comparer && isRead(row) ? [row.comparer()] : [])),
    ),
    deliverers: new Map(await Promise.all(rows.map(async (row) => [row.id, await row.load()] as const))),
    analyses: await Promise.all(analyses.filter((row) => isNeeded(row, objects)).map((row) => row.load())),
  };
}

/** The clusters that a root's objects reach on either side, or would if it could be read. */
function clustersReached(root: Root | undefined, places: readonly DestinationDiff[]): string[] {
  const reaches = ({ objects, gaps }: DestinationDiff["head"]): boolean =>
    objects.some((placed) => placed.root === root?.path) ||
    gaps.some((gap) => root !== undefined && gapsOf(root).some((own) => isSameGap(own, gap)));
  return places
    .filter(({ base, head }) => !root || reaches(base) || reaches(head))
    .flatMap(({ clusters }) => clusters);
}
