import { didYouMean } from "../../../core/suggest.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";

/** A mistake in how a module is put together, under the rule `terraform/NAME`. */
export function mistake(name: string, message: string, hint: string, at: Place | undefined): HclError {
  return new HclError({ rule: `terraform/${name}`, message, hint }, at, true);
}

export function unknownArgument(name: string, owner: string, known: readonly string[], at: Place): HclError {
  const otherwise = known.length > 0 ? `remove it; it takes ${known.join(", ")}` : "remove it";
  return mistake(
    "unknown-argument",
    `${owner} does not take ${name}`,
    didYouMean(name, known, otherwise),
    at,
  );
}
