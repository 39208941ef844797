import { APPLY_RULES } from "../cluster/apply/rules.ts";
import { allRules } from "../engine/check/catalogue.ts";
import type { RuleInfo } from "../model/rule.ts";
import { FEATURES } from "./features.ts";

/** Every id that a finding can have. */
export function ruleCatalogue(): Promise<RuleInfo[]> {
  return allRules(FEATURES, APPLY_RULES);
}
