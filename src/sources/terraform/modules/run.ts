import type { Files } from "../../../core/files.ts";
import type { Finding } from "../../../core/finding.ts";
import { descend, type Scope, type Session } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { findingOf, HclError } from "../../../languages/hcl/values/errors.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import type { HclValue } from "../../../languages/hcl/values/value.ts";
import type { Configuration } from "./configuration.ts";
import type { Inputs } from "./inputs.ts";
import { mistake } from "./mistakes.ts";

/** What the evaluation of one root module shares. */
export interface Run {
  readonly files: Files;
  readonly session: Session;
  readonly inputs: Inputs;
  readonly workspace: () => HclValue;
  readonly findings: Finding[];
  /** Checks of values that were used. They run last, since a check may refer to what it checks. */
  readonly checks: (() => void)[];
  /** The addresses being worked out, outermost first. */
  readonly pending: string[];
  /** By real path. */
  readonly configurations: Map<string, Configuration>;
  instances: number;
  /**
   * Terraform forgets that a value was sensitive once it has been through a data source, and then accepts
   * it in `for_each`. We keep the mark, so from then on a sensitive `for_each` proves no mistake.
   */
  hasUnmarkedSecrets: boolean;
}

/** One instance of a module. */
export interface Module {
  readonly run: Run;
  readonly configuration: Configuration;
  /** Empty for the root, and otherwise such as `module.team["a"].`. */
  readonly prefix: string;
  /** `path.module`, which is relative to the root. */
  readonly path: string;
  /** Absent for the root. Its scope has `each` or `count`. */
  readonly caller?: { readonly module: Module; readonly block: Block; readonly scope: Scope };
  readonly scope: Scope;
}

/** Work that is done once, when first asked for. Its failure is remembered too. */
export function lazily<T>(run: Run, address: string, work: () => T): (at: Place) => T {
  let outcome: { value: T } | HclError | undefined;
  let depth: number | undefined;
  return (at) => {
    if (outcome instanceof HclError) throw outcome;
    if (outcome) return outcome.value;
    if (depth !== undefined) throw cycle([...new Set(run.pending.slice(depth))], at);
    descend(run.session);
    depth = run.pending.push(address) - 1;
    try {
      outcome = { value: work() };
      return outcome.value;
    } catch (error) {
      if (error instanceof HclError) outcome = error;
      throw error;
    } finally {
      run.pending.pop();
      run.session.depth--;
    }
  };
}

function cycle(addresses: readonly string[], at: Place): HclError {
  const message = `${addresses[0]} depends on itself: ${[...addresses, addresses[0]].join(" -> ")}`;
  return mistake("cycle", message, "give one of them a value that does not refer to the others", at);
}

/** The value under a key, made on first use. */
export function remembered<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** Reports a mistake and lets the run go on. */
export function reporting<T>(run: Run, at: Place, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    report(run, error, at);
    return undefined;
  }
}

/** A limit ends the run instead, since all that follows would hit it too. */
export function report(run: Run, error: HclError, at: Place): void {
  error.at ??= at;
  if (error.problem.rule === "terraform/limit") throw error;
  run.findings.push(findingOf(error, at));
}
