import type { Placed } from "../../model/placed.ts";
import { brokenConstraint } from "./rules/constraints.ts";
import { missingField, unknownField, wrongType, wrongValue } from "./rules/fields.ts";
import { judgeWith } from "./rules/judged.ts";
import { unknownKind } from "./rules/kinds.ts";
import { invalidName } from "./rules/names.ts";
import { misspeltNamespace } from "./rules/namespaces.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import type { Destination } from "../../model/fleet.ts";
import { oncePerFleet, perDestination } from "../../model/rule-group.ts";

const judgeOf = oncePerFleet(({ destinations }) =>
  judgeWith(
    destinations.flatMap(({ objects }) =>
      objects.filter(({ object }) => object.kind === "CustomResourceDefinition"),
    ),
  ),
);

/** Unwrapping keeps what a ConfigurationPolicy holds, but not the ConfigurationPolicy itself. */
function wrappers({ deliveries }: Destination): Placed[] {
  return deliveries.flatMap(({ policy }) =>
    contentsOf(policy)
      .filter(({ object }) => ocmKindOf(object) === "ConfigurationPolicy")
      .map(({ object, origin, hasTemplates }) => ({
        object,
        origin,
        hasTemplates,
        intent: "applied",
        root: policy.root,
      })),
  );
}

export const areas = [
  perDestination(
    [unknownKind, unknownField, wrongType, wrongValue, missingField, invalidName, brokenConstraint],
    (destination, fleet) => [...destination.objects, ...wrappers(destination)].map(judgeOf(fleet)),
  ),
  perDestination([misspeltNamespace], ({ objects }) => objects),
];
