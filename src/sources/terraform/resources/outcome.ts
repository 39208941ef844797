// The two things that can come of an instance: an object, or the reason why there is none.
import type { Extent } from "../../../core/extent.ts";
import { missingFields } from "../../../core/object-checks.ts";
import type { Sourced } from "../../../core/origin.ts";
import { stringAt } from "../../../core/value.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Place } from "../../../languages/hcl/values/place.ts";
import type { UnknownCause } from "../../../languages/hcl/values/value.ts";
import { gapAt, type Gap, type Unseen } from "../../../model/gap.ts";
import type { Rendered } from "../../../model/rendered.ts";
import type { Omission } from "./schema.ts";

/** A cause that the user can remove in a way of its own. */
export interface FixableCause extends UnknownCause {
  readonly fix: string;
}

export const USE_A_PLAN = "give fleetward the output of `tofu show -json PLANFILE` instead";

/** Says that `what`, such as an address or its `count`, has no value offline. */
export function unresolved(what: string, cause: UnknownCause | FixableCause, at: Place): Gap {
  return gapAt(
    positionOf(at),
    {
      rule: "terraform/unknown-value",
      message: `${what} cannot be evaluated offline: ${cause.address} ${cause.reason}`,
      hint: "fix" in cause ? cause.fix : `pass that value in through a variable, or ${USE_A_PLAN}`,
    },
    { cause: "unset" },
  );
}

export function notRendered(
  address: string,
  { reason, fix, cause }: Omission,
  at: Place,
  extent: Extent = {},
): Gap {
  const message = `${address} is not rendered: it ${reason}`;
  return gapAt(
    positionOf(at),
    { rule: "terraform/not-rendered", message, hint: fix },
    { cause, mayHide: [extent] },
  );
}

/**
 * A gap of which more can be learnt by evaluating what no object needs. That waits until all objects are made,
 * so that a mistake found on the way is not reported.
 */
export interface OpenGap extends Gap {
  readonly settle?: () => Partial<Unseen>;
}

export function settled(result: Rendered): Rendered {
  const close = ({ settle, ...gap }: OpenGap): Gap => ({ ...gap, ...settle?.() });
  const facts = result.facts?.map((fact) => ({ ...fact, gaps: fact.gaps?.map(close) }));
  return { ...result, gaps: result.gaps.map(close), ...(facts && { facts }) };
}

export function invalidResource(message: string, hint: string, at: Place | undefined): HclError {
  return new HclError({ rule: "terraform/invalid-resource", message, hint }, at);
}

/** Throws unless a manifest says what it is and what it is called. */
export function checkIdentity(source: Sourced): void {
  const name = stringAt(source.object, "metadata", "generateName") ? [] : [["metadata", "name"]];
  const [missing] = missingFields(source, [["apiVersion"], ["kind"], ...name]);
  if (missing) throw new HclError(missing, () => missing);
}
