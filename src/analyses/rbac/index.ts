import type { Analysis } from "../../model/analysis.ts";
import { groups } from "./check.ts";

export const rbac: Analysis = { groups };
