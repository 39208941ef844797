import { reviewOf } from "../../domain/rbac/review.ts";
import { RBAC_RULES } from "../../domain/rbac/rules/index.ts";
import { borrowedBy } from "../borrowed.ts";
import { perDestination } from "./area.ts";

export const areas = [
  perDestination(RBAC_RULES, (destination, fleet) =>
    reviewOf(destination.objects, destination.isComplete, borrowedBy(destination, fleet)),
  ),
];
