import { reviewOf } from "../../domain/rbac/review.ts";
import { RBAC_RULES } from "../../domain/rbac/rules/index.ts";
import { borrowedBy } from "../borrowed.ts";
import { rbacStateOf } from "../rbac-state.ts";
import { perDestination } from "./area.ts";

export const areas = [
  perDestination(RBAC_RULES, (destination, fleet) => {
    const borrowed = borrowedBy(destination, fleet);
    return reviewOf(rbacStateOf([...destination.objects, ...borrowed]), destination.isComplete, borrowed);
  }),
];
