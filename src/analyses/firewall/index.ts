import type { Analysis } from "../../model/analysis.ts";
import { compareFirewalls, isUnreadableRule, keptRule } from "./changes/compare.ts";
import { groups } from "./check.ts";

export const firewall: Analysis = {
  groups,
  compare: compareFirewalls,
  refuses: isUnreadableRule,
  outlasts: keptRule,
};
