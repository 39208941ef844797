import { stringAt, type ValueMap } from "../../core/value.ts";
import type { Fate, Retention } from "../../model/diff/rollout.ts";
import type { Placed } from "../../model/placed.ts";

const EXEMPT: Retention = {
  cause: "marked it for Argo CD or Flux not to prune",
  fix: "first roll out the object without that mark, then make this change; or delete it from the clusters",
};

export function keptByMark(old: Placed, now: readonly Placed[], fate: Fate): Fate {
  const isGone =
    typeof fate !== "object" && !now.some(({ intent, via }) => intent === "applied" || via?.deletes);
  return isGone && !old.via && isExempt(old.object) ? { placed: old, why: EXEMPT } : fate;
}

function isExempt(object: ValueMap): boolean {
  const mark = (key: string): string | undefined =>
    stringAt(object, "metadata", "annotations", key) ?? stringAt(object, "metadata", "labels", key);
  return (
    /\bPrune=false\b/.test(mark("argocd.argoproj.io/sync-options") ?? "") ||
    mark("kustomize.toolkit.fluxcd.io/prune") === "disabled"
  );
}
