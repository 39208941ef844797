import type { Gap } from "./gap.ts";

declare const isJudged: unique symbol;

/** How far an answer can be trusted. Only `engine/gaps.ts` makes one, so that no feature decides this for itself. */
export interface Coverage {
  readonly [isJudged]: true;
  /** The gaps that could overturn the answer. */
  readonly gaps: readonly Gap[];
  /** Other things may arrive although nothing is wrong, as when only some of a fleet's sources were read. */
  readonly isPart: boolean;
  /** There are none, and nothing else may arrive unseen, so absence proves something. */
  readonly isComplete: boolean;
}
