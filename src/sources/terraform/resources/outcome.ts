// The two things that can come of an instance: an object, or the reason why there is none.
import { missingFields } from "../../../core/object-checks.ts";
import type { Sourced } from "../../../core/origin.ts";
import { withSensitive } from "../../../core/sensitive.ts";
import { stringAt, type Path, type ValueMap } from "../../../core/value.ts";
import { originOf, toData } from "../../../languages/hcl/values/data.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Place } from "../../../languages/hcl/values/place.ts";
import {
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  type HclValue,
  type UnknownCause,
} from "../../../languages/hcl/values/value.ts";
import { gapAt, type Gap } from "../../../model/gap.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import type { Instance } from "./schema.ts";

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

export function notRendered(address: string, why: { reason: string; fix: string }, at: Place): Gap {
  const message = `${address} is not rendered: it ${why.reason}`;
  return gapAt(
    positionOf(at),
    { rule: "terraform/not-rendered", message, hint: why.fix },
    { cause: "unsupported" },
  );
}

export function invalidResource(message: string, hint: string, at: Place | undefined): HclError {
  return new HclError({ rule: "terraform/invalid-resource", message, hint }, at);
}

/** The object that a mapping spells, unless any part of it is unknown. */
export function objectFrom(value: HclValue, { address, at }: Instance): Rendered {
  const unknown = firstUnknown(value);
  if (unknown) return rendered({ gaps: [unresolved(address, unknown.cause, at)] });
  const source = { object: toData(value) as ValueMap, origin: originOf(value, at) };
  return rendered({ objects: [withSensitive(source, sensitivePaths(value, []))] });
}

/** Throws unless a manifest says what it is and what it is called. */
export function checkIdentity(source: Sourced): void {
  const name = stringAt(source.object, "metadata", "generateName") ? [] : [["metadata", "name"]];
  const [missing] = missingFields(source, [["apiVersion"], ["kind"], ...name]);
  if (missing) throw new HclError(missing, () => missing);
}

function sensitivePaths(value: HclValue, path: Path): Path[] {
  if (value.sensitive) return [path];
  if (!holdsSensitive(value)) return [];
  if (isSequence(value)) return value.items.flatMap((item, i) => sensitivePaths(item, [...path, i]));
  return isMapping(value)
    ? [...value.entries].flatMap(([key, item]) => sensitivePaths(item, [...path, key]))
    : [];
}
