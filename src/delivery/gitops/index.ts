import type { Deliverer } from "../../model/deliverer.ts";
import { syncedFolders } from "./folders.ts";
import { keptByMark } from "./keep-marks.ts";
import { groups } from "./overrides.ts";

export const gitops: Deliverer = { syncedFolders, groups, outlasts: keptByMark };
