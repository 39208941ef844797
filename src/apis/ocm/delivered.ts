// Policies and their objects among all that the engine has delivered.
import type { Origin } from "../../core/origin.ts";
import type { Destination, Fleet, Root, Shipment } from "../../model/fleet.ts";
import type { Hop, Placed } from "../../model/placed.ts";
import { OCM, ocmKindOf } from "./kinds.ts";
import type { Delivery, HubObject, PlacedPolicy } from "./placement/model.ts";

/** The policy that carries an object, with its settings after every override. */
export interface Carrier extends Hop {
  readonly template: string;
  readonly complianceType: "musthave" | "mustonlyhave" | "mustnothave";
  readonly remediationAction: "inform" | "enforce";
  readonly pruneObjectBehavior: "None" | "DeleteIfCreated" | "DeleteAll";
  /** The origin of the ConfigurationPolicy. */
  readonly origin: Origin;
}

export function carrierOf({ via }: Pick<Placed, "via">): Carrier | undefined {
  return via?.deliverer === OCM ? (via as Carrier) : undefined;
}

export interface PolicyShipment extends Shipment {
  readonly by: PlacedPolicy;
  readonly remediationAction: Delivery["remediationAction"];
}

export function shipmentOf({ policy, remediationAction }: Delivery, isCertain = true): PolicyShipment {
  return { by: policy, isCertain, remediationAction };
}

type Shipped = Pick<Destination, "shipments">;

/** The policies that arrive, each with its effective remediation. */
export function deliveriesAt(place: Shipped): Delivery[] {
  return deliveriesAmong(place, true);
}

/** The policies that may arrive too, by a placement that cannot be decided. */
export function possibleAt(place: Shipped): Delivery[] {
  return deliveriesAmong(place, false);
}

function deliveriesAmong({ shipments }: Shipped, isCertain: boolean): Delivery[] {
  return shipments
    .filter((each): each is PolicyShipment => each.by.deliverer === OCM && each.isCertain === isCertain)
    .map(({ by, remediationAction }) => ({ policy: by, remediationAction }));
}

/** Every Policy, placed or not, with the selectors that place it. */
export function policiesOf({ deployers }: Pick<Fleet, "deployers">): PlacedPolicy[] {
  return deployers.filter((each): each is PlacedPolicy => each.deliverer === OCM);
}

/** The objects of a root that a hub acts on. */
export function hubObjects({ objects, path }: Root): HubObject[] {
  return objects
    .filter(({ object }) => ocmKindOf(object) !== undefined)
    .map(({ object, origin }) => ({ object, origin, root: path }));
}
