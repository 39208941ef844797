import type { Analysis } from "../../model/analysis.ts";
import { groups } from "./check.ts";
import { templateRules } from "./templates.ts";

export const policy: Analysis = { groups: [...groups, templateRules] };
