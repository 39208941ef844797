import { ANALYSES } from "../analyses/registry.ts";
import type { Features } from "../model/features.ts";

export const FEATURES: Features = {
  analyses: ANALYSES,
};
