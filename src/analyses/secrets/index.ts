import type { Analysis } from "../../model/analysis.ts";
import { compareSecrets } from "./changes/compare.ts";
import { isUnusablePassSecret } from "./changes/refusal.ts";
import { keptSecret } from "./changes/retained.ts";
import { groups } from "./check.ts";

export const secrets: Analysis = {
  groups,
  refuses: isUnusablePassSecret,
  compare: compareSecrets,
  outlasts: keptSecret,
};
