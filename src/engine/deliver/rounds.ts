// Delivery is recursive: what a deployer sends may hold further deployers. So each round shows the deliverers
// what has arrived, and works every route out again, since a Placement may arrive after its Policy.
import { isOfKinds, type Extent } from "../../core/extent.ts";
import { numbering } from "../../core/groups.ts";
import { LIMITS } from "../../core/limits.ts";
import { oncePer } from "../../core/memo.ts";
import { fingerprint, type ValueMap } from "../../core/value.ts";
import { someOf } from "../../core/words.ts";
import type { Deliverer, Routing, Sender } from "../../model/deliverer.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Destination } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import { arrange, type Sending } from "./arrange.ts";
import { tooDeep } from "./destination.ts";

export type Delivered = Pick<LoadedFleet, "destinations" | "deployers" | "deliverers">;

export async function deliver(sending: Sending): Promise<Delivered> {
  if (sending.inventory) return settle(sending);
  // Without an inventory, nothing says that two roots meet.
  const parts = await Promise.all(sending.sent.map((one) => settle({ ...sending, sent: [one] })));
  return {
    destinations: parts.flatMap(({ destinations }) => destinations),
    deployers: parts.flatMap(({ deployers }) => deployers),
    deliverers: new Map(parts.flatMap(({ deliverers }) => [...deliverers])),
  };
}

async function settle(sending: Sending): Promise<Delivered> {
  const state = { deliverers: new Map<string, Deliverer>(), routings: new Map<string, Routing>() };
  const shown = new Map<string, string>();
  const keyOf = senderKeys();
  for (let round = 0; ; round++) {
    const destinations = arrange(sending, state);
    const due = sending.features.deliverers
      .map((row) => ({ row, senders: sendersAmong(destinations, row.reads ?? [], keyOf) }))
      .map(({ row, senders }) => ({
        row,
        senders: [...senders.values()],
        key: [...senders.keys()].join(";"),
      }))
      .filter(({ row, key }) => key !== (shown.get(row.id) ?? ""));
    const endless =
      round === LIMITS.deliveryDepth ? due.flatMap(({ senders }) => senders[0]?.objects[0] ?? []) : [];
    if (due.length === 0 || round === LIMITS.deliveryDepth) {
      const gaps = [...sending.gaps, ...endless.map(tooDeep)];
      return {
        destinations: narrowed(
          endless.length > 0 ? arrange({ ...sending, gaps }, state) : destinations,
          sending.only,
        ),
        deployers: [...state.routings.values()].flatMap(({ deployers }) => deployers),
        deliverers: state.deliverers,
      };
    }
    for (const { row, senders, key } of due) {
      const deliverer = await row.load();
      const routing = await deliverer.route?.(senders, sending);
      shown.set(row.id, key);
      state.deliverers.set(row.id, deliverer);
      if (routing) state.routings.set(row.id, routing);
    }
  }
}

/** By key. A place without any of the kinds is no sender. */
function sendersAmong(
  destinations: readonly Destination[],
  reads: readonly Extent[],
  keyOf: (placed: Placed) => number,
): Map<string, Sender> {
  const senders = destinations.map(({ objects, clusters }) => ({
    objects: objects.filter(({ object, intent }) => intent === "applied" && isOfKinds(object, reads)),
    isListed: clusters.length > 0,
  }));
  return new Map(
    senders
      .filter(({ objects }) => objects.length > 0)
      .map((sender) => [`${sender.isListed} ${[...new Set(sender.objects.map(keyOf))].join()}`, sender]),
  );
}

/** What a deployer sends is made anew in each round, so it is known by its content. One that sends itself then ends. */
function senderKeys(): (placed: Placed) => number {
  const numberOf = numbering();
  const contentOf = oncePer((object: ValueMap) => fingerprint(object));
  return ({ object, via }) => numberOf(via ? contentOf(object) : object);
}

function narrowed(destinations: readonly Destination[], only: Sending["only"]): readonly Destination[] {
  if (!only) return destinations;
  return destinations.flatMap((destination) => {
    const clusters = destination.clusters.filter((name) => only.has(name));
    return clusters.length > 0 ? { ...destination, clusters, label: someOf(clusters, 1) } : [];
  });
}
