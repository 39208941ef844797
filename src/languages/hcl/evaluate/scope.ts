import type { Files } from "../../../core/files.ts";
import { LIMITS } from "../../../core/limits.ts";
import { didYouMean } from "../../../core/suggest.ts";
import type { Expression } from "../syntax/ast.ts";
import { HclError, pastLimit } from "../values/errors.ts";
import type { Place } from "../values/place.ts";
import { weightOf, type HclValue } from "../values/value.ts";
import type { SecretWatch } from "./secrecy.ts";

/**
 * What the names in an expression mean. An `HclError` thrown by a scope or a namespace is the fault of
 * what was referred to, so `try` and `can` never catch it.
 */
export interface Scope {
  readonly session: Session;
  /** The first name of a reference, such as `var`. Throws for one that is not declared. */
  lookup(name: string, at: Place): HclValue | Namespace;
}

/** Something whose parts are worked out only when asked for: `local`, `module.m`, a resource. */
export interface Namespace {
  readonly kind: "namespace";
  /** One `.name` or `[key]` step. Undefined takes the step on `value()`, where failing is catchable. */
  get(key: string, at: Place): HclValue | Namespace | undefined;
  /** The whole thing, for a reference that ends here. */
  value(at: Place): HclValue;
}

/** `evaluate`, handed to the parts of the evaluator that it calls. */
export type Evaluate = (expression: Expression, scope: Scope) => HclValue;

export interface CallContext {
  readonly name: string;
  readonly at: Place;
  readonly session: Session;
}

export type HclFunction = (args: readonly HclValue[], context: CallContext) => HclValue;

interface SessionOptions {
  /** `FUNCTIONS`. Without it calls are refused, as in a `.tfvars` file, and no function is ever loaded. */
  readonly functions?: ReadonlyMap<string, HclFunction>;
  readonly files?: Files;
  /** The root module's absolute folder, against which file functions resolve paths. */
  readonly directory?: string;
  readonly watch?: SecretWatch;
}

/** What all the evaluations of one root module share, its limits above all. */
export interface Session extends SessionOptions {
  steps: number;
  depth: number;
  templateDepth: number;
}

export function createSession(options: SessionOptions = {}): Session {
  return { ...options, steps: 0, depth: 0, templateDepth: 0 };
}

/** Counts work against the session's limit. */
export function spend(session: Session, steps: number): void {
  session.steps += steps;
  if (session.steps <= LIMITS.hclSteps) return;
  throw pastLimit(
    `evaluation goes past the limit of ${LIMITS.hclSteps} steps`,
    "look for loops inside loops over large collections, and split the module",
  );
}

/** A scope of the given names and no others. */
export function closedScope(
  session: Session,
  names: ReadonlyMap<string, HclValue | Namespace> = new Map(),
): Scope {
  return {
    session,
    lookup(name, at) {
      const found = names.get(name);
      if (found) return found;
      const message = names.size > 0 ? `"${name}" is not declared` : "references are not allowed here";
      const hint = didYouMean(name, names.keys(), "put text in double quotes");
      throw new HclError({ rule: "terraform/undeclared-reference", message, hint }, at, true);
    },
  };
}

/** A scope with one more name, such as `each` or a loop variable. */
export function withName(outer: Scope, name: string, value: HclValue | Namespace): Scope {
  return {
    session: outer.session,
    lookup: (wanted, at) => (wanted === name ? value : outer.lookup(wanted, at)),
  };
}

/** Counts the work of going once through some values. */
export function spendOn(session: Session, values: readonly HclValue[]): void {
  spend(session, values.reduce((sum, value) => sum + weightOf(value), 0) / BYTES_PER_STEP);
}

const BYTES_PER_STEP = 64;

/** Goes one level deeper, short of the end of the stack. The caller lowers `depth` again. */
export function descend(session: Session): void {
  if (session.depth >= LIMITS.hclEvaluationDepth) {
    throw pastLimit(
      `expressions and the references between them nest past the limit of ${LIMITS.hclEvaluationDepth} levels`,
      "shorten the chain of values that each depend on the next",
    );
  }
  session.depth++;
}

/** Counts the work of making a collection out of parts that exist already. */
export function spendOnParts(session: Session, value: HclValue): void {
  if ("items" in value) spend(session, value.items.length / 4);
  else if ("entries" in value) spend(session, value.entries.size);
}
