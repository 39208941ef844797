import { LIMITS } from "../../core/limits.ts";
import type * as Patterns from "../../core/patterns.ts";
import { checkNesting, pastLimit } from "./failure.ts";
import type { Context, Outside } from "../../apis/ocm/templates/ports.ts";
import { Dict, Slice, type GoValue } from "./values/value.ts";

/** What a rendering did, whatever came of it. */
export interface Traits {
  /** A Secret was read, or a value encrypted or decrypted: what was rendered must be redacted. */
  isSensitive: boolean;
  /** A missing value was printed as `<no value>`, which enforcement would write to the cluster. */
  hasNoValue: boolean;
}

/** The state of one rendering. */
export interface Run {
  readonly context: Context;
  readonly outside: Outside;
  readonly patterns: typeof Patterns | undefined;
  readonly traits: Traits;
  steps: number;
}

/** Copying text is much cheaper than running an action. */
export const BYTES_PER_STEP = 32;

export function spend(run: Run, steps: number): void {
  run.steps += steps;
  if (run.steps > LIMITS.templateSteps)
    throw pastLimit(`takes more than ${LIMITS.templateSteps.toLocaleString("en")} steps`);
}

/** Pays for a walk over a value before it starts: a map can hold itself, and a list its half twice. */
export function spendOnWalk(run: Run, value: GoValue, depth = 0): void {
  spend(run, typeof value === "string" ? 1 + value.length / BYTES_PER_STEP : 1);
  checkNesting(depth);
  if (value instanceof Slice) for (const item of value.items) spendOnWalk(run, item, depth + 1);
  if (!(value instanceof Dict)) return;
  for (const [key, item] of value.entries) {
    spend(run, key.length / BYTES_PER_STEP);
    spendOnWalk(run, item, depth + 1);
  }
}
