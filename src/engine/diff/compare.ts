import { posix } from "node:path";
import { noticeSignals } from "../../adapters/early-exit.ts";
import type { Analysis } from "../../model/analysis.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import type { Comparer, Comparison, FleetDiff, RootGap } from "../../model/diff/comparison.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { both, type Blame, type Both } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { inputsOf, objectsIn } from "../../model/fleet.ts";
import { isNeeded } from "../../model/row.ts";
import type { SourceRow } from "../../model/source.ts";
import { seeingPast } from "./blind-spots.ts";
import { textOf } from "./changed-files.ts";
import { configChanges } from "./config.ts";
import { destinationDiffer } from "./destination-diff.ts";
import { explainerAt } from "./explained.ts";
import { objectChanges } from "./objects.ts";
import { comparable, placesOf, unsentPlaces } from "./places.ts";
import type { Side } from "./sides.ts";
import { reachOf, unreadRoots } from "./unknowns.ts";

interface Request {
  readonly sides: Both<Side>;
  readonly changed: ReadonlySet<string>;
  readonly blame: Blame;
  /** Those that only one side has. */
  readonly gaps: Both<readonly RootGap[]>;
}

export async function compareSides({ sides, changed, blame, gaps }: Request): Promise<RawChange[]> {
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
    clustersOf: (root) => reachOf(root, places),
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
    ...unreadRoots(fleets, gaps, places, blame),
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
