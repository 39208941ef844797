// Sorts the clusters into those that get the same, so that each such group is unpacked and analysed once.
import { isOfKinds } from "../../core/extent.ts";
import { orNothing } from "../../core/files.ts";
import { append, groupAlike } from "../../core/groups.ts";
import { someOf } from "../../core/words.ts";
import type { DeliveryContext, Load, Routing } from "../../model/deliverer.ts";
import { onwardKinds, type Features, type LoadedFleet } from "../../model/features.ts";
import type { Destination, Root, SentRoot } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import { gapsOf } from "../../model/rendered.ts";
import { destinationOf, type Contents } from "./destination.ts";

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
  const sentSomewhere = sent.filter(({ to }) => !inventory || to?.size !== 0).map(({ root }) => root);
  // A gap in a root of deployers may hide one that sends anything anywhere.
  const spreading = inventory
    ? sentSomewhere.filter((root) => mayHoldDeployers(root, features))
    : sentSomewhere;
  const gaps = [...sending.gaps, ...spreading.flatMap(gapsOf)];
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
    : sent.map(({ root }) => ({ label: root.path, roots: [root], gaps: sending.gaps }));
  return [...own, ...audiences].map((contents) => destinationOf(contents, routed));
}

function byCluster({ sent, inventory = [], gaps, isPart }: Sending, { routings }: Routed): Contents[] {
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

function unsent(sent: readonly SentRoot[]): Contents[] {
  return sent
    .filter(({ to }) => to?.size === 0)
    .map(({ root }) => ({ label: `${root.path} (sent to no cluster)`, roots: [root], isPart: true }));
}

/** Any gap could hide a deployer in theory. Without a sign of one, that would make every gap every cluster's. */
function mayHoldDeployers(root: Root, features: Features): boolean {
  if (root.status === "complete") return false;
  const kinds = onwardKinds(features);
  const groups = [...new Set(kinds.flatMap(({ group }) => group ?? []))];
  const mentionsGroup = (path: string): boolean => {
    const text = orNothing(() => root.files.read(path).text) ?? "";
    return groups.some((group) => text.includes(group));
  };
  return root.objects.some(({ object }) => isOfKinds(object, kinds)) || [...root.inputs].some(mentionsGroup);
}
