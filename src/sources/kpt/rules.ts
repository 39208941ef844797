import type { RuleInfo } from "../../model/rule.ts";

export const KPT_RULES: readonly RuleInfo[] = [
  {
    id: "kpt/function",
    severity: "warning",
    title: "A kpt function was not run",
    explanation:
      "Setters are applied, but other functions are code from a container. What they add or change is unknown, and the root is partial.",
    fix: "Run `kpt fn render --output unwrap`, and pass the result as `-`.",
  },
];
