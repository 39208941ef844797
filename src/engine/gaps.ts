// What a gap means for each answer. Everything follows from one test: could it hide what the answer depends on?
import { overlap, type Extent } from "../core/extent.ts";
import type { Coverage } from "../model/coverage.ts";
import type { Gap } from "../model/gap.ts";

/** `isPart` says that other things may arrive although nothing is wrong. */
export function coverageOf(gaps: readonly Gap[], dependsOn: readonly Extent[], isPart = false): Coverage {
  const bearing = gaps.filter(({ mayHide }) => overlap(mayHide, dependsOn));
  return { gaps: bearing, isComplete: bearing.length === 0 && !isPart } as unknown as Coverage;
}
