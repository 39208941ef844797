import { deliveriesAt } from "../../apis/ocm/delivered.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { contentsOf } from "../../apis/ocm/unwrap/contents.ts";
import { oncePer } from "../../core/memo.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import { perDestination } from "../../model/rule-group.ts";
import { conflictingDefinitions } from "./rules/conflicts.ts";
import { brokenConstraint } from "./rules/constraints.ts";
import { missingField, unknownField, wrongTypeRule, wrongValue } from "./rules/fields.ts";
import { judgeWith } from "./rules/judged.ts";
import { unknownKind } from "./rules/kinds.ts";
import { invalidName } from "./rules/names.ts";
import { misspeltNamespace } from "./rules/namespaces.ts";

const judgeOf = oncePer(({ destinations }: Fleet) =>
  judgeWith(
    destinations.flatMap(({ objects }) =>
      objects.filter(({ object }) => object.kind === "CustomResourceDefinition"),
    ),
  ),
);

/** Unwrapping keeps what a ConfigurationPolicy holds, but not the ConfigurationPolicy itself. */
function wrappers(destination: Destination): Placed[] {
  return deliveriesAt(destination).flatMap(({ policy }) =>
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

export const groups = [
  perDestination(
    [unknownKind, unknownField, wrongTypeRule, wrongValue, missingField, invalidName, brokenConstraint],
    (destination, fleet) => [...destination.objects, ...wrappers(destination)].map(judgeOf(fleet)),
  ),
  perDestination([misspeltNamespace], ({ objects }) => objects),
  perDestination([conflictingDefinitions], (destination) => destination),
];
