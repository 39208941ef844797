import { carrierOf } from "../../../apis/ocm/delivered.ts";
import { ocmKindOf } from "../../../apis/ocm/kinds.ts";
import { objectKey } from "../../../core/identity.ts";
import { sameValue } from "../../../core/value.ts";
import {
  covering,
  type Comparison,
  type DestinationDiff,
  type FleetDiff,
} from "../../../model/diff/comparison.ts";
import type { Both } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";
import { explainedByMoves, policyMoves } from "./moves.ts";
import { policyEdits, seenIn } from "./policy-edits.ts";
import { policyMovesAt } from "./presence.ts";
import { templateInputs } from "./template-inputs.ts";

const SELECTION = covering("spec.predicates", "spec.clusterSelector", "placementRef", "subjects");

export function comparePolicies({ fleets, places, blame }: FleetDiff): Comparison {
  const [seen, rerouted] = [seenIn(places), explainedByMoves(places)];
  return {
    changesAt: (place) => [...(place.isInForce ? policyMoves(place) : []), ...policyEdits(place, seen)],
    changes: () => templateInputs(fleets, places, blame),
    explains(versions, place) {
      if (isPolicyMatter(versions, place)) return "wholly";
      const { object, via } = (versions.head ?? versions.base) as Placed;
      return place.isInForce && !via && rerouted.has(objectKey(object)) ? SELECTION : undefined;
    },
  };
}

/** Policies have an area of their own, which also lists what comes and goes with them. */
function isPolicyMatter({ base, head }: Both<Placed | undefined>, place: DestinationDiff): boolean {
  const placed = (head ?? base) as Placed;
  const [kind, via] = [ocmKindOf(placed.object), carrierOf(placed)];
  if (!via) return kind === "Policy" || kind === "ConfigurationPolicy";
  return policyMovesAt(place).has(via.name) && (!base || !head || sameValue(base.object, head.object));
}
