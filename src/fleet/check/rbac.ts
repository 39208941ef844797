import { reviewOf } from "../../domain/rbac/review.ts";
import { RBAC_RULES } from "../../domain/rbac/rules/index.ts";
import { perDestination } from "./area.ts";

export const areas = [perDestination(RBAC_RULES, ({ objects, isComplete }) => reviewOf(objects, isComplete))];
