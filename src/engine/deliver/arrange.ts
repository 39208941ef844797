// Sorts the clusters into those that get the same, so that each such group is unpacked and analysed once.
import { EVERYTHING, isOfKinds, overlap } from "../../core/extent.ts";
import { orNothing } from "../../core/files.ts";
import { append, groupAlike } from "../../core/groups.ts";
import { oncePer } from "../../core/memo.ts";
import { someOf } from "../../core/words.ts";
import type { DeliveryContext, Load, Routing } from "../../model/deliverer.ts";
import { onwardKinds, type Features, type LoadedFleet } from "../../model/features.ts";
import { labelOf, type Destination, type SentRoot } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";
import { destinationOf, type DestinationContents } from "./destination.ts";

export interface Sending extends DeliveryContext {
  readonly features: Features;
  /** The clusters to keep. Undefined keeps all, and also what reaches none. */
  readonly only: ReadonlySet<string> | undefined;
  /** What makes every destination incomplete. */
  readonly gaps: readonly Gap[];
  /** Only some of the fleet's sources were read. */
  readonly isPart: boolean;
}

/** What the deliverers have said so far, by id. */
interface Routed extends Pick<LoadedFleet, "deliverers"> {
  readonly routings: ReadonlyMap<string, Routing>;
}

export function arrange(sending: Sending, routed: Routed): Destination[] {
  const { sent, inventory, features } = sending;
  const sentSomewhere = sent.filter(({ to }) => !inventory || to?.size !== 0);
  const gaps = [
    ...sending.gaps,
    ...(inventory
      ? gapsOfSenders(sentSomewhere, features)
      : sentSomewhere.flatMap(({ root }) => gapsOf(root))),
  ];
  const audiences = [...routed.routings].flatMap(([deliverer, routing]) =>
    routing.audiences.map(({ root, name, ...load }) => ({
      ...load,
      label: `${root} (${name})`,
      audience: { deliverer, root, name },
      gaps: [...gaps, ...load.gaps],
    })),
  );
  const own = inventory
    ? [...byCluster({ ...sending, gaps }, routed), ...unsent(sent)]
    : sent.map(({ root }) => ({ label: labelOf(root), roots: [root], gaps: sending.gaps }));
  return [...own, ...audiences].map((contents) => destinationOf(contents, { ...routed, features }));
}

function byCluster(
  { sent, inventory = [], gaps, isPart }: Sending,
  { routings }: Routed,
): DestinationContents[] {
  const loads = [...routings.values()]
    .flatMap((routing) => routing.loads)
    .map((load) => ({ ...load, to: new Set(load.clusters) }));
  const names = inventory.map(({ name }) => name);
  const loadsAt = new Map<string, Load[]>();
  for (const load of loads) for (const name of load.clusters) append(loadsAt, name, load);
  return groupAlike(
    names,
    [...sent, ...loads].flatMap(({ to }) => to ?? []),
  ).map((clusters) => {
    const here = loadsAt.get(clusters[0]) ?? [];
    return {
      label: someOf(clusters, 1),
      clusters,
      roots: sent.filter(({ to }) => to?.has(clusters[0]) ?? true).map(({ root }) => root),
      shipments: here.flatMap(({ shipments }) => shipments),
      gaps: [...gaps, ...here.flatMap((load) => load.gaps)],
      isPart,
    };
  });
}

function unsent(sent: readonly SentRoot[]): DestinationContents[] {
  return sent
    .filter(({ to }) => to?.size === 0)
    .map(({ root }) => ({
      label: `${root.path} (sent to no cluster)`,
      roots: [root],
      isInForce: false,
      isPart: true,
    }));
}

/**
 * A gap that may hide a deployer may hide anything, anywhere. In theory every gap may, but that would make each
 * gap every cluster's. So it takes a sign: deployers on the same cluster, or their API group in the root's files.
 */
function gapsOfSenders(sent: readonly SentRoot[], features: Features): Gap[] {
  const kinds = onwardKinds(features);
  const hidden = ({ root }: SentRoot): Gap[] => gapsOf(root).filter(({ mayHide }) => overlap(mayHide, kinds));
  const doubted = sent.filter((each) => hidden(each).length > 0);
  if (doubted.length === 0) return [];
  const senders = sent.filter(({ root }) => root.objects.some(({ object }) => isOfKinds(object, kinds)));
  const meet = ({ to: one }: SentRoot, { to: other }: SentRoot): boolean =>
    !one || !other || [...one].some((name) => other.has(name));
  const groups = [...new Set(kinds.flatMap(({ group }) => group ?? []))];
  const namesGroup = ({ root: { inputs, files } }: SentRoot): boolean =>
    [...inputs]
      .map((path) => orNothing(() => files.read(path).text))
      .some((text) => groups.some((group) => text?.includes(group)));
  return doubted
    .filter((each) => senders.some((sender) => meet(each, sender)) || namesGroup(each))
    .flatMap(hidden)
    .map(hidingAnything);
}

const hidingAnything = oncePer((gap: Gap): Gap =>
  gap.mayHide === EVERYTHING ? gap : { ...gap, mayHide: EVERYTHING },
);
