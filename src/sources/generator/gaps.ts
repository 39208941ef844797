import { digestOfValue } from "../../core/digest.ts";
import { EVERYTHING } from "../../core/extent.ts";
import { groupBy } from "../../core/groups.ts";
import type { Value } from "../../core/value.ts";
import type { Gap } from "../../model/gap.ts";
import type { GeneratorPlan, PlannedEntry } from "./plan.ts";

/** The gaps of the entries. What is hidden there also rests on the settings of every policy that carries it. */
export function carriedGaps(plan: GeneratorPlan, byEntry: ReadonlyMap<PlannedEntry, readonly Gap[]>): Gap[] {
  const carried = plan.policies.flatMap((policy) =>
    policy.entries.flatMap((entry) => (byEntry.get(entry) ?? []).map((gap) => ({ gap, entry, policy }))),
  );
  return [...groupBy(carried, ({ gap }) => gap)].map(([gap, uses]) => {
    // An incomplete entry is not patched, and so all its objects are left out.
    if (uses.some(({ entry }) => entry.written.patches?.length))
      return { ...gap, mayHide: EVERYTHING, basis: undefined };
    const settings = uses.map(({ entry, policy }) => [{ ...policy.written, manifests: [] }, entry.written]);
    return {
      ...gap,
      basis: gap.basis && digestOfValue([gap.basis, plan.defaults.written, settings] as Value),
    };
  });
}
