import { errorAt, type Finding, type Problem } from "../../../core/finding.ts";
import { positionOf, type Place } from "./place.ts";

/** A mistake in HCL. One thrown without a place gets that of the expression being evaluated. */
export class HclError extends Error {
  readonly problem: Problem;
  at: Place | undefined;
  /** Out of reach of `try`, `can` and unchosen branches: undeclared names, cycles and limits. */
  readonly fatal: boolean;

  constructor(problem: Problem, at?: Place, fatal = false) {
    super(problem.message);
    this.problem = problem;
    this.at = at;
    this.fatal = fatal;
  }
}

/** An evaluation error, which `try` catches. */
export function invalid(message: string, hint: string, at?: Place): HclError {
  return new HclError({ rule: "terraform/invalid-expression", message, hint }, at);
}

export function pastLimit(message: string, hint: string, at?: Place): HclError {
  return new HclError({ rule: "terraform/limit", message, hint }, at, true);
}

export function isCatchable(error: unknown): error is HclError {
  return error instanceof HclError && !error.fatal;
}

/** The same failure without its words, which may quote a sensitive value. */
export function withheld(error: unknown, what: string): unknown {
  if (!(error instanceof HclError) || error.problem.rule === "terraform/limit") return error;
  const problem = {
    rule: error.problem.rule,
    message: `${what} failed, and the details are withheld because a sensitive value is involved`,
    hint: "check the value's type and form, or try the expression with a value that is not sensitive",
  };
  return new HclError(problem, error.at, error.fatal);
}

/** The finding for a caught `HclError`. Anything else is a fault of ours, and is thrown on. */
export function findingOf(error: unknown, fallback: Place): Finding {
  if (!(error instanceof HclError)) throw error;
  return errorAt(positionOf(error.at ?? fallback), error.problem);
}

/** A value in quotes for a message, cut short. The caller answers for its not being sensitive. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
