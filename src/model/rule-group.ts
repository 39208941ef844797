import { oncePer } from "../core/memo.ts";
import type { Rule, RuleInfo, Violation } from "./rule.ts";
import type { Destination, Fleet } from "./fleet.ts";

export interface Hit {
  readonly rule: RuleInfo;
  readonly violation: Violation;
  /** Absent when the rule looked at the whole fleet. */
  readonly destination?: Destination;
}

/** Rules that share one view of the sources. */
export interface Area {
  readonly rules: readonly RuleInfo[];
  run(fleet: Fleet): AsyncIterable<Hit[]>;
}

/** Undefined when there is nothing to judge. */
type View<Input> = Input | undefined | Promise<Input | undefined>;

/** An area whose rules judge each destination on its own. */
export function perDestination<Input>(
  rules: readonly Rule<Input>[],
  view: (destination: Destination, fleet: Fleet) => View<Input>,
): Area {
  return {
    rules,
    async *run(fleet) {
      for (const destination of fleet.destinations)
        yield hitsOf(rules, await view(destination, fleet), destination);
    },
  };
}

/** An area whose rules judge the whole fleet at once. */
export function perFleet<Input>(rules: readonly Rule<Input>[], view: (fleet: Fleet) => View<Input>): Area {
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
    Array.from(rule.check(input), (violation) => ({ rule, violation, destination })),
  );
}

/** For what a view needs of the whole fleet, so that it is not worked out again for each destination. */
export function oncePerFleet<T>(make: (fleet: Fleet) => T): (fleet: Fleet) => T {
  return oncePer(make);
}
