import type { Problem } from "../../core/finding.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";

/** Ends a rendering. Its words never hold a value, which may have come from a Secret. */
export class Failure extends Error {
  /** `error` where Go fails too; `unknown` where we cannot tell what it does. */
  readonly status: "error" | "unknown";
  problem: Problem;
  /** In the template's text. The innermost node that sees the failure sets it. */
  offset: number | undefined;

  constructor(status: "error" | "unknown", problem: Problem, offset?: number) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
    this.offset = offset;
  }
}

export function syntaxError(offset: number, message: string, hint: string): Failure {
  return new Failure("error", { rule: "template/syntax", message, hint }, offset);
}

export function goError(message: string, hint: string): Failure {
  return new Failure("error", { rule: "template/failed", message, hint });
}

export function unknown(message: string, hint: string): Failure {
  return new Failure("unknown", { rule: "template/unknown", message, hint });
}

/** A cluster has no such limits, so what it would make of the template is unknown. */
export function pastGoLimit(what: string, offset?: number): Failure {
  const hint = "look for a loop or a call that runs away, or split the template";
  return new Failure("unknown", { rule: "template/limit", message: `the template ${what}`, hint }, offset);
}

export function checkSize(bytes: number): void {
  if (bytes > LIMITS.templateBytes)
    throw pastGoLimit(`builds more than ${inMebibytes(LIMITS.templateBytes)} of text`);
}

export function checkNesting(depth: number, offset?: number): void {
  if (depth > LIMITS.templateNesting)
    throw pastGoLimit(`nests deeper than ${LIMITS.templateNesting} levels`, offset);
}
