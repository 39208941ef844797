import { GITOPS_KEEP_MARKS, keepMarkOf } from "../../core/keep-marks.ts";
import type { Fate, Retention } from "../../model/diff/rollout.ts";
import type { Placed } from "../../model/placed.ts";

const EXEMPT: Retention = {
  cause: "marked it for Argo CD or Flux not to prune",
  fix: "first roll out the object without that mark, then make this change; or delete it from the clusters",
};

export function keptByMark(old: Placed, now: readonly Placed[], fate: Fate): Fate {
  const isGone =
    typeof fate !== "object" && !now.some(({ intent, via }) => intent === "applied" || via?.deletes);
  return isGone && !old.via && keepMarkOf(old.object, GITOPS_KEEP_MARKS)
    ? { placed: old, why: EXEMPT }
    : fate;
}
