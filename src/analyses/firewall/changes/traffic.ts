// Traffic opened and closed. Rules act on a network, so this looks at all places together.
import { cloudOf } from "../../../apis/compute-firewall/cloud.ts";
import type { FirewallRule } from "../../../apis/compute-firewall/model.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import type { TrafficChange } from "../../../apis/compute-firewall/traffic/changes.ts";
import { objectKey } from "../../../core/identity.ts";
import { LIMITS } from "../../../core/limits.ts";
import { sensitivePaths } from "../../../core/sensitive.ts";
import { moveOf, type DestinationDiff, type FleetDiff } from "../../../model/diff/comparison.ts";
import type { Detail, RawChange } from "../../../model/diff/raw-change.ts";
import { reasonsOf } from "../../../model/diff/rollout.ts";
import { linesOf, on, type SideName, type SidePosition } from "../../../model/diff/sides.ts";
import type { Fleet } from "../../../model/fleet.ts";
import type { Placed } from "../../../model/placed.ts";
import { describeFlow, describeSet, type Packet } from "../../../model/traffic.ts";
import { compareTraffic, type NetworkChanges } from "../compare.ts";

export function trafficChanges(context: FleetDiff): RawChange[] {
  const { fleets, places, newGaps } = context;
  const holding = (side: SideName, objectsOf: (place: DestinationDiff) => readonly Placed[]): Fleet => ({
    ...fleets[side],
    clusters: fleets.head.clusters ?? fleets.base.clusters,
    destinations: places.map((place) => ({
      ...place[side],
      label: place.label,
      clusters: place.clusters,
      shipments: [],
      objects: objectsOf(place),
    })),
  });
  const [before, live] = [
    holding("base", ({ base }) => base.objects),
    holding("head", ({ live: objects }) => objects),
  ];
  const kept = places
    .flatMap(({ leftovers }) => leftovers)
    .filter(({ placed }) => isComputeFirewall(placed.object));
  const changes = compareTraffic(before, live).flatMap((network) => [
    ...network.changes.map((change) => {
      // A rule that the head could not read is not known to be gone.
      const file = change.cause.source.origin([]).file;
      const isUnseen =
        change.cause === change.before &&
        newGaps.some(({ root, finding }) => !root || cloudOf(root) !== undefined || finding.file === file);
      const raw = changeOf(change, network, context);
      return isUnseen
        ? {
            ...raw,
            effect: "unknown" as const,
            message: `${raw.message}, unless the rule is in what could not be read`,
          }
        : raw;
    }),
    ...(network.isTruncated ? [truncation(network, context)] : []),
  ]);
  if (kept.length === 0) return changes;
  const retained = compareTraffic(
    holding("head", ({ head }) => head.objects),
    live,
  ).flatMap((network) =>
    network.changes.map((change): RawChange => {
      const { details, hint } = reasonsOf(kept);
      const raw = changeOf(change, network, context, "base");
      const message = `${describeSet(network)} keeps ${change.effect === "opened" ? "open" : "closed"} ${flowOf(change)}`;
      return {
        ...raw,
        effect: "retained",
        severity: change.effect === "opened" ? "high" : "medium",
        message,
        hint,
        details: [...details, ...(raw.details ?? []).slice(1)],
      };
    }),
  );
  return [...changes, ...retained];
}

function changeOf(
  change: TrafficChange,
  network: NetworkChanges,
  context: FleetDiff,
  newSide: SideName = "head",
): RawChange {
  const { effect, before, after, cause, isInternet, sensitive, example } = change;
  const isOpened = effect === "opened";
  return {
    area: "traffic",
    effect: isOpened ? "gained" : "lost",
    severity: !isOpened ? "low" : isInternet ? "high" : "medium",
    subject: network.network,
    message: `${describeSet(network)} ${isOpened ? "opens" : "closes"} ${flowOf(change)}`,
    at: causeOf(cause, cause === after ? newSide : "base", context),
    details: [
      verdict("was", before, !isOpened, "base"),
      verdict("is", after, isOpened, newSide),
      ...(isSecret(change) ? [] : [{ message: `for example ${describePacket(example)}` }]),
      ...(isOpened && sensitive.length > 0 ? [{ message: `includes ${sensitive.join(", ")}` }] : []),
    ],
    clusters: network.clusters,
  };
}

/** Ranges are merged and cut, so a sensitive one could not be found again in the text. */
function isSecret({ before, after }: TrafficChange): boolean {
  return [before, after].some((rule) => rule && sensitivePaths(rule.source).length > 0);
}

function flowOf(change: TrafficChange): string {
  return isSecret(change) ? "traffic that a sensitive value decides" : describeFlow(change);
}

function verdict(tense: string, rule: FirewallRule | undefined, allows: boolean, side: SideName): Detail {
  const by = rule ? `${rule.name}, priority ${rule.priority}` : "the implied rule";
  return {
    message: `${tense} ${allows ? "allowed" : "denied"} by ${by}`,
    at: rule && on(side, rule.source.origin(["metadata", "name"])),
  };
}

function describePacket({ direction, protocol, port, source, destination }: Packet): string {
  return `${direction.toLowerCase()} ${protocol}${port === undefined ? "" : `/${port}`} from ${source.ip} to ${destination.ip}`;
}

function causeOf({ source }: FirewallRule, side: SideName, { places, blame }: FleetDiff): SidePosition {
  const key = objectKey(source.object);
  for (const place of places) {
    const pair = place.pairs.find((each) => each[side].some(({ object }) => objectKey(object) === key));
    // The rule's present text says more than its former one, whichever of them decides.
    const own = pair?.head[0] && !moveOf(place.moves, pair.head[0].via) ? "head" : side;
    const at =
      pair &&
      place.causeOf(
        own,
        pair[own].flatMap((each) => [["spec"], []].map((path) => ({ source: each, path }))),
      );
    if (at) return at;
  }
  return blame.cause([linesOf(side, source)], "", on(side, source.origin(["metadata", "name"])));
}

function truncation(network: NetworkChanges, context: FleetDiff): RawChange {
  return {
    ...changeOf(network.changes[0] as TrafficChange, network, context),
    effect: "unknown",
    severity: "high",
    message: `${describeSet(network)} has more changes than the ${LIMITS.trafficFlows} of each kind that are listed`,
    details: [],
    hint: "split the change, or ask `fleetward reach` about the traffic that matters",
  };
}
