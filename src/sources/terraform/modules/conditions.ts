import { errorAt } from "../../../core/finding.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { required } from "../../../languages/hcl/evaluate/operands.ts";
import type { Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { positionOf, type Place } from "../../../languages/hcl/values/place.ts";
import { holdsSensitive } from "../../../languages/hcl/values/value.ts";
import { mistake } from "./mistakes.ts";
import { reporting, type Run } from "./run.ts";

interface Subject {
  readonly address: string;
  /** Where to report a failure, if not at the condition. */
  readonly at?: Place;
}

/** Queues `validation` or `precondition` blocks. One that is unknown decides nothing about the objects. */
export function queueConditions(run: Run, blocks: readonly Block[], scope: Scope, subject: Subject): void {
  for (const block of blocks) {
    run.checks.push(() => reporting(run, block, () => check(run, block, scope, subject)));
  }
}

function check(run: Run, block: Block, scope: Scope, { address, at }: Subject): void {
  const [condition, explanation] = ["condition", "error_message"].map((name) =>
    block.body.attributes.get(name),
  );
  if (!condition || !explanation) {
    const message = `this ${block.type} lacks ${condition ? "error_message" : "condition"}`;
    throw mistake("missing-argument", message, "add it", block);
  }
  const holds = required(evaluate(condition.expression, scope), "bool", "the condition", condition);
  if (holds.kind === "unknown" || holds.value) return;
  const words = evaluate(explanation.expression, scope);
  const { file, line } = positionOf(condition);
  const detail = words.kind === "string" && !holdsSensitive(words) ? `: ${words.value.trim()}` : "";
  run.findings.push(
    errorAt(positionOf(at ?? condition), {
      rule: "terraform/failed-condition",
      message: `${address} fails a ${block.type}${detail}`,
      hint: `give values that meet the condition at ${file}:${line}`,
    }),
  );
}
