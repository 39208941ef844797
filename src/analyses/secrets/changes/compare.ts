import { statesIn } from "../../../apis/rbac/rollout-states.ts";
import type { Comparison, FleetDiff } from "../../../model/diff/comparison.ts";
import { readerChanges } from "./readers.ts";
import { recipientChanges } from "./recipients.ts";

export function compareSecrets(diff: FleetDiff): Comparison {
  return {
    changesAt: (place) => readerChanges(place, statesIn(diff)(place)),
    changes: () => (diff.isHeadLost ? [] : recipientChanges(diff.fleets, diff.changed)),
  };
}
