// Traffic opened and closed. Rules act on a network, so this looks at all places together.
import { LIMITS } from "../../../core/limits.ts";
import type { Placed } from "../../../model/placed.ts";
import { sensitivePaths } from "../../../core/sensitive.ts";
import { describeSet, type FirewallRule } from "../../../apis/compute-firewall/model.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import type { TrafficChange } from "../../../apis/compute-firewall/traffic/changes.ts";
import { describeFlow, type Packet } from "../../../apis/compute-firewall/traffic/flow.ts";
import { compareTraffic, type NetworkChanges } from "../compare.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { reasonsOf } from "../../rbac/changes/access.ts";
import { linesOf, on, type Blame, type Cause } from "../../../engine/diff/blame.ts";
import type { Gap } from "../../../engine/diff/blind-spots.ts";
import type { Detail, Draft } from "../../../engine/diff/draft.ts";
import { objectKey } from "../../../engine/diff/pairs.ts";
import type { Scene } from "../../../engine/diff/scene.ts";
import type { Both, SideName } from "../../../engine/diff/sides.ts";

interface Context {
  readonly scenes: readonly Scene[];
  readonly blame: Blame;
  /** Those of the head alone. */
  readonly gaps: readonly Gap[];
}

export function trafficChanges(fleets: Both<Fleet>, context: Context): Draft[] {
  const { scenes, gaps } = context;
  const holding = (side: SideName, objectsOf: (scene: Scene) => readonly Placed[]): Fleet => ({
    ...fleets[side],
    clusters: fleets.head.clusters ?? fleets.base.clusters,
    destinations: scenes.map((scene) => ({
      ...scene[side],
      label: scene.label,
      clusters: scene.clusters,
      deliveries: [],
      objects: objectsOf(scene),
    })),
  });
  const [before, live] = [
    holding("base", ({ base }) => base.objects),
    holding("head", ({ live: objects }) => objects),
  ];
  const kept = scenes
    .flatMap(({ leftovers }) => leftovers)
    .filter(({ placed }) => isComputeFirewall(placed.object));
  const changes = compareTraffic(before, live).networks.flatMap((network) => [
    ...network.changes.map((change) => {
      // A rule that the head could not read is not known to be gone.
      const file = change.cause.source.origin([]).file;
      const isUnseen =
        change.cause === change.before &&
        gaps.some(({ root, finding }) => !root || root.cloud !== undefined || finding.file === file);
      const draft = draftOf(change, network, context);
      return isUnseen
        ? {
            ...draft,
            effect: "unknown" as const,
            message: `${draft.message}, unless the rule is in what could not be read`,
          }
        : draft;
    }),
    ...(network.isTruncated ? [truncation(network, context)] : []),
  ]);
  if (kept.length === 0) return changes;
  const retained = compareTraffic(
    holding("head", ({ head }) => head.objects),
    live,
  ).networks.flatMap((network) =>
    network.changes.map((change): Draft => {
      const { details, hint } = reasonsOf(kept);
      const draft = draftOf(change, network, context, "base");
      const message = `${describeSet(network)} keeps ${change.effect === "opened" ? "open" : "closed"} ${flowOf(change)}`;
      return {
        ...draft,
        effect: "retained",
        severity: change.effect === "opened" ? "high" : "medium",
        message,
        hint,
        details: [...details, ...(draft.details ?? []).slice(1)],
      };
    }),
  );
  return [...changes, ...retained];
}

function draftOf(
  change: TrafficChange,
  network: NetworkChanges,
  context: Context,
  newSide: SideName = "head",
): Draft {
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

function causeOf({ source }: FirewallRule, side: SideName, { scenes, blame }: Context): Cause {
  const key = objectKey(source.object);
  for (const scene of scenes) {
    const pair = scene.pairs.find((each) => each[side].some(({ object }) => objectKey(object) === key));
    // The rule's present text says more than its former one, whichever of them decides.
    const own = pair?.head[0] && !scene.moves.has(pair.head[0].via?.policy ?? "") ? "head" : side;
    const at =
      pair &&
      scene.causeOf(
        own,
        pair[own].flatMap((each) => [["spec"], []].map((path) => ({ source: each, path }))),
      );
    if (at) return at;
  }
  return blame.cause([linesOf(side, source)], "", on(side, source.origin(["metadata", "name"])));
}

function truncation(network: NetworkChanges, context: Context): Draft {
  return {
    ...draftOf(network.changes[0] as TrafficChange, network, context),
    effect: "unknown",
    severity: "high",
    message: `${describeSet(network)} has more changes than the ${LIMITS.trafficFlows} of each kind that are listed`,
    details: [],
    hint: "split the change, or ask `fleetward reach` about the traffic that matters",
  };
}
