import type { Severity } from "../core/finding.ts";
import type { Sourced } from "../core/origin.ts";
import type { Path } from "../core/value.ts";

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
  /** Pass the object as it was given, so that the runner can tell its roots and clusters. */
  readonly source: Sourced;
  readonly path: Path;
  /** Baselines match on it, apart from line numbers and list indexes: name all that makes the case what it is. */
  readonly message: string;
  readonly hint: string;
  /** For a rule whose weight depends on the case. */
  readonly severity?: Severity;
  /** It names something that could not be judged, which makes its root partial. */
  readonly isUnknown?: boolean;
  /** Everyone whom it is about, where the message may name only some. Baselines match on them too. */
  readonly subjects?: readonly string[];
  /** In order: the hops of a chain, or the other side of a conflict. */
  readonly related?: readonly Evidence[];
}

/** Another place that a violation rests on. */
export interface Evidence {
  readonly message: string;
  /** Who takes this hop of a chain. */
  readonly subject?: string;
  /** Absent for what has no line, such as a role built into Kubernetes. */
  readonly source?: Sourced;
  readonly path?: Path;
  /** What must hold for this step, and cannot be seen in the sources. */
  readonly assumption?: string;
}

/** `Input` is its area's view of one destination, worked out once for all of the area's rules. */
export interface Rule<Input> extends RuleInfo {
  check(input: Input): Iterable<Violation>;
}
