import { carrierOf } from "../../apis/ocm/delivered.ts";
import type { ManagedCluster, PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { placePolicies } from "../../apis/ocm/placement/routes.ts";
import type { Sender } from "../../model/deliverer.ts";

/** The policies of some hubs. One that a policy creates counts only if it is bound: else it is a gap where it arrives. */
export function policiesAt(
  hubs: readonly Sender[],
  clusters: readonly ManagedCluster[],
  now: number,
): PlacedPolicy[] {
  return hubs
    .flatMap(({ objects }) => placePolicies(objects, clusters, now))
    .filter((policy) => !carrierOf(policy) || policy.routes.length > 0);
}
