import type { Destination, Fleet } from "./fleet.ts";
import type { Rule, RuleInfo, Violation } from "./rule.ts";

export interface Hit {
  readonly rule: RuleInfo;
  readonly violation: Violation;
  /** Absent when the rule looked at the whole fleet. */
  readonly destination?: Destination;
}

/** Rules that share one view of the sources. */
export interface RuleGroup {
  readonly rules: readonly RuleInfo[];
  run(fleet: Fleet): AsyncIterable<Hit[]>;
}

/** Undefined when there is nothing to judge. */
type View<Input> = Input | undefined | Promise<Input | undefined>;

/** A group whose rules judge each destination on its own. */
export function perDestination<Input>(
  rules: readonly Rule<Input>[],
  view: (destination: Destination, fleet: Fleet) => View<Input>,
): RuleGroup {
  return {
    rules,
    async *run(fleet) {
      for (const destination of fleet.destinations)
        yield hitsOf(rules, await view(destination, fleet), destination);
    },
  };
}

/** A group whose rules judge the whole fleet at once. */
export function perFleet<Input>(
  rules: readonly Rule<Input>[],
  view: (fleet: Fleet) => View<Input>,
): RuleGroup {
  return {
    rules,
    async *run(fleet) {
      yield hitsOf(rules, await view(fleet));
    },
  };
}

export function hitsOf<Input>(
  rules: readonly Rule<Input>[],
  input?: Input,
  destination?: Destination,
): Hit[] {
  if (input === undefined) return [];
  return rules.flatMap((rule) =>
    [...rule.check(input)]
      .filter(({ source, path }) => !source.origin(path).isUnknown)
      .map((violation) => ({ rule, violation, destination })),
  );
}
