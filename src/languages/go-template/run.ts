import { LIMITS } from "../../core/limits.ts";
import { pastGoLimit } from "./failure.ts";
import type * as Patterns from "../../core/patterns.ts";

/** What a template cannot work out for itself. A function that needs a missing part is unknown. */
export interface Outside {
  /** Milliseconds since 1970. */
  readonly now?: () => number;
  readonly randomBytes?: (count: number) => Uint8Array;
}

/** The state of one rendering. A host adds what its own functions need. */
export interface GoRun {
  readonly outside: Outside;
  readonly patterns: typeof Patterns | undefined;
  /** `hasNoValue`: a missing value was printed as `<no value>`. */
  readonly traits: { hasNoValue: boolean };
  steps: number;
}

/** Copying text is much cheaper than running an action. */
export const BYTES_PER_STEP = 32;

export function spendSteps(run: GoRun, steps: number): void {
  run.steps += steps;
  if (run.steps > LIMITS.templateSteps)
    throw pastGoLimit(`takes more than ${LIMITS.templateSteps.toLocaleString("en")} steps`);
}
