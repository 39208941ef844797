import { groupBy, numbering } from "../../core/groups.ts";
import { describeObject, qualifiedNameOf } from "../../core/identity.ts";
import type { ValueMap } from "../../core/value.ts";
import type { DeliveryContext, Routing, Sender } from "../../model/deliverer.ts";
import type { Deployer, Shipment } from "../../model/fleet.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import { extentsOf, type Placed } from "../../model/placed.ts";
import { wrapperOf } from "./kinds.ts";
import { unwrapped, WRAPPERS_ID } from "./unwrap.ts";

export interface PlacedWrapper extends Deployer {
  readonly placed: Placed;
}

/** One wrapper on its way to one cluster, or to those that some words describe. */
interface Leg {
  readonly shipment: Shipment & { readonly by: PlacedWrapper };
  readonly to: string;
  readonly isListed: boolean;
  /** Only a hub can tell which clusters the words stand for. */
  readonly isOpen: boolean;
}

export function routeWrappers(senders: readonly Sender[], { inventory }: DeliveryContext): Routing {
  const names = (inventory ?? []).map(({ name }) => name);
  const known = new Set(names);
  const seen = new Set<ValueMap>();
  // Many clusters may hold one wrapper. A sender that is listed goes first, since it reaches more.
  const legs = senders
    .toSorted((a, b) => Number(b.isListed) - Number(a.isListed))
    .flatMap(({ objects, isListed }) =>
      objects
        .filter(({ object }) => !seen.has(object) && seen.add(object))
        .flatMap((placed) => legsOf(placed, isListed ? known : new Set())),
    );
  const gaps = inventory ? legs.filter(({ isOpen }) => isOpen).map(undecided) : [];
  const listed = groupBy(
    legs.filter(({ isListed }) => isListed),
    ({ to }) => to,
  );
  const shipmentsOf = (same: readonly Leg[] = []): Shipment[] => same.map(({ shipment }) => shipment);
  const numberOf = numbering();
  const alike = groupBy(names, (name) => shipmentsOf(listed.get(name)).map(numberOf).join());
  const described = groupBy(
    legs.filter(({ isListed }) => !isListed),
    ({ to, shipment }) => `${shipment.by.root}\n${to}`,
  );
  return {
    deployers: [...new Set(legs.map(({ shipment }) => shipment.by))],
    loads: [...alike.values()].map((clusters) => ({
      clusters,
      shipments: shipmentsOf(listed.get(clusters[0])),
      gaps,
    })),
    audiences: [...described.values()].map((same) => ({
      root: same[0].shipment.by.root,
      name: same[0].isOpen ? `chosen by ${same[0].to}` : `cluster ${same[0].to}`,
      shipments: shipmentsOf(same),
      gaps: [],
      isPart: true,
      isInForce: true,
    })),
  };
}

function legsOf(placed: Placed, known: ReadonlySet<string>): Leg[] {
  const to = wrapperOf(placed.object)?.to(placed.object) ?? "here";
  if (to === "here") return [];
  const { object, origin, root } = placed;
  const shipment = {
    by: { object, origin, root, placed, deliverer: WRAPPERS_ID, name: qualifiedNameOf(placed.object) },
    isCertain: true,
  };
  if ("chosenBy" in to) return [{ shipment, to: to.chosenBy, isListed: false, isOpen: true }];
  // One that names no cluster is still reviewed.
  return (to.names.length > 0 ? to.names : ["(none)"]).map((name) => ({
    shipment,
    to: name,
    isListed: known.has(name),
    isOpen: name.includes("{{"),
  }));
}

function undecided({ shipment: { by }, to }: Leg): Gap {
  const problem = {
    rule: "wrapper/not-followed",
    message: `${describeObject(by.object)} goes to the clusters that ${to} chooses, which are not known`,
    hint: "its objects are reviewed on their own; send them by name, or as a source, to see them on clusters",
  };
  const mayHide = unwrapped(by.placed).objects.flatMap(({ object }) => extentsOf(object));
  return gapAt(by.origin([]), problem, { cause: "undecided", mayHide });
}
