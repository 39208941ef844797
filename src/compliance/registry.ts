import { kindsIn } from "../core/extent.ts";
import { POLICY_GROUP } from "../core/well-known.ts";
import type { Evaluator } from "../model/evaluator.ts";
import type { Row } from "../model/row.ts";

/** A row evaluates the kinds that it reads. A template of any other kind is Unknown. */
export const EVALUATORS: readonly Row<Evaluator>[] = [
  {
    id: "policy",
    // A hub template may print any of its metadata.
    reads: kindsIn(POLICY_GROUP, ["Policy"], [["metadata"], ["spec"]]),
    load: async () => (await import("./policy/index.ts")).policyEvaluator,
    rules: async () => (await import("../apis/ocm/templates/rules.ts")).TEMPLATE_RULES,
  },
  {
    id: "configuration-policy",
    reads: kindsIn(POLICY_GROUP, ["ConfigurationPolicy"], [["metadata"], ["spec"]]),
    load: async () => (await import("./configuration-policy/index.ts")).configurationPolicy,
    rules: async () => [],
  },
];
