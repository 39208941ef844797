import { ANALYSES } from "../analyses/registry.ts";
import { EVALUATORS } from "../compliance/registry.ts";
import { DELIVERERS } from "../delivery/registry.ts";
import type { Features } from "../model/features.ts";
import { SOURCES } from "../sources/registry.ts";

export const FEATURES: Features = {
  sources: SOURCES,
  deliverers: DELIVERERS,
  analyses: ANALYSES,
  evaluators: EVALUATORS,
};
