import type { RuleGroup } from "./rule-group.ts";

/** One area of meaning, such as access or traffic. */
export interface Analysis {
  /** The rules of `check`. */
  readonly groups: readonly RuleGroup[];
}
