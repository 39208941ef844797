import type { Sourced } from "../../core/origin.ts";
import type { ManagedCluster } from "../../apis/ocm/placement/model.ts";
import type { Lookup } from "../../apis/ocm/templates/ports.ts";
import type { Fleet } from "../../model/fleet.ts";
import { hubObjects } from "../deliver/destination.ts";
import { hubLookups } from "../../delivery/ocm/hub-lookups.ts";

/** Stands in for a hub that is not given, where the sources settle a lookup. */
export function hubOf({ roots, sent }: Fleet): (policy: Sourced, cluster: ManagedCluster) => Lookup {
  const byPolicy = new Map(
    roots.flatMap((root) => {
      const answer = hubLookups(sent, root.path);
      return hubObjects(root).map(({ object }) => [object, answer] as const);
    }),
  );
  return (policy, cluster) => (query) => {
    const answer = byPolicy.get(policy.object)?.(query, cluster);
    return answer?.status === "found"
      ? answer
      : { status: "unknown", cause: "only the hub can answer this; name it with --hub" };
  };
}
