import type { Comparer } from "./diff/comparison.ts";
import type { Answerers } from "./questions.ts";
import type { Row } from "./row.ts";
import type { RuleGroup } from "./rule-group.ts";

/** One area of meaning, such as access or traffic. */
export interface Analysis extends Comparer {
  /** The rules of `check`. */
  readonly groups: readonly RuleGroup[];
}

export interface AnalysisRow extends Row<Analysis> {
  readonly questions?: Answerers;
}
