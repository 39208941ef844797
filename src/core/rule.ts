import type { Severity } from "./finding.ts";
import type { Sourced } from "./origin.ts";
import type { Path } from "./value.ts";

/** What `explain` and the rules page say about a rule. */
export interface RuleInfo {
  /** `area/name`. Users keep it in waivers and baselines, so it never changes. */
  readonly id: string;
  readonly severity: Severity;
  /** One line: what is found. */
  readonly title: string;
  /** Why it matters, and exactly when it is reported. */
  readonly explanation: string;
  readonly fix: string;
  /** Such as `Kubernetes 5.1.1`. */
  readonly cis?: readonly string[];
  /** NIST SP 800-53 controls, such as `AC-6(5)`. */
  readonly nist?: readonly string[];
}

/** A rule names a field; the runner finds its position. */
export interface Violation {
  readonly source: Sourced;
  readonly path: Path;
  readonly message: string;
  readonly hint: string;
  /** For a rule whose weight depends on the case. */
  readonly severity?: Severity;
}

/** `Input` is its area's view of one destination, worked out once for all of the area's rules. */
export interface Rule<Input> extends RuleInfo {
  check(input: Input): Iterable<Violation>;
}
