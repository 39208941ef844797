import { admit, storedName } from "../../../apis/rbac/admit.ts";
import { statesIn } from "../../../apis/rbac/rollout-states.ts";
import type { Comparison, FleetDiff } from "../../../model/diff/comparison.ts";
import { versionsPresent } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";
import { accessChanges } from "./access.ts";
import { certificateAccess, certificateEdits, describeEdit } from "./certificates.ts";
import { newChains } from "./chains.ts";
import { explainedByAccess } from "./explained.ts";
import { issuingEdits } from "./issuing.ts";

export function compareAccess(diff: FleetDiff): Comparison {
  const { fleets, blame, newGaps, isHeadLost } = diff;
  const statesAt = statesIn(diff);
  const certificates = isHeadLost ? [] : certificateEdits(fleets, newGaps);
  const told = new Set<unknown>();
  return {
    changesAt(place) {
      const states = statesAt(place);
      return [
        ...(states.differ ? [...accessChanges(place, states), ...newChains(place, states)] : []),
        ...certificates.flatMap((edit) =>
          certificateAccess(edit, place, states).filter(() => told.add(edit)),
        ),
      ];
    },
    changes: () => [
      ...certificates.filter((edit) => !told.has(edit)).map(describeEdit),
      ...issuingEdits(fleets, blame),
    ],
    explains: (versions, place) => explainedByAccess(versionsPresent(versions), statesAt(place)),
  };
}

export function isRefusedByServer(placed: Placed): boolean {
  return storedName(placed) !== undefined && !admit(placed).counts;
}
