import type { Placed } from "../../core/placed.ts";
import { brokenConstraint } from "../../core/schemas/rules/constraints.ts";
import { missingField, unknownField, wrongType, wrongValue } from "../../core/schemas/rules/fields.ts";
import { judgeWith } from "../../core/schemas/rules/judged.ts";
import { unknownKind } from "../../core/schemas/rules/kinds.ts";
import { invalidName } from "../../core/schemas/rules/names.ts";
import { misspeltNamespace } from "../../core/schemas/rules/namespaces.ts";
import { ocmKindOf } from "../../domain/policy/kinds.ts";
import { contentsOf } from "../../domain/policy/unwrap/unwrap.ts";
import type { Destination } from "../model.ts";
import { oncePerFleet, perDestination } from "./area.ts";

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
