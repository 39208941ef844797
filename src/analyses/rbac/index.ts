import type { Analysis } from "../../model/analysis.ts";
import { compareAccess, isRefusedByServer } from "./changes/compare.ts";
import { groups } from "./check.ts";

export const rbac: Analysis = { groups, compare: compareAccess, refuses: isRefusedByServer };
