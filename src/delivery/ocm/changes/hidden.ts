import { carrierOf, deliveriesAt, possibleAt } from "../../../apis/ocm/delivered.ts";
import type { Delivery } from "../../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../../core/identity.ts";
import type { Destination } from "../../../model/fleet.ts";
import type { Placed } from "../../../model/placed.ts";

/** The objects of a policy whose placement is undecided, or of a template that only a cluster can work out. */
export function mayStillSend(head: Destination): ((placed: Placed) => boolean) | undefined {
  const opaque = new Set([
    ...possibleAt(head).map(({ policy }) => policy.name),
    ...deliveriesAt(head).flatMap(unknownTemplates),
  ]);
  if (opaque.size === 0) return undefined;
  return (placed) => {
    const via = carrierOf(placed);
    return via !== undefined && (opaque.has(via.name) || opaque.has(`${via.name}\n${via.template}`));
  };
}

function unknownTemplates({ policy }: Delivery): string[] {
  return contentsOf(policy)
    .filter(({ entries, gaps }) => entries.length === 0 && gaps.length > 0)
    .map(({ object }) => `${policy.name}\n${identityOf(object).name}`);
}
