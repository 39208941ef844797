import { ANALYSES } from "../analyses/registry.ts";
import { EVALUATORS } from "../compliance/registry.ts";
import type { Features } from "../model/features.ts";

export const FEATURES: Features = {
  analyses: ANALYSES,
  evaluators: EVALUATORS,
};
