import { identityOf } from "../../../core/identity.ts";
import type { Departure } from "../../../core/schemas/validate.ts";
import { mismatchFinding } from "../../../core/shape.ts";
import { isMap, stringAt } from "../../../core/value.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Rule, RuleInfo, Violation } from "../../../model/rule.ts";
import type { JudgedObject } from "./judged.ts";

function departureRule(
  info: RuleInfo,
  matches: (departure: Departure) => boolean,
): Rule<readonly JudgedObject[]> {
  return {
    ...info,
    *check(objects) {
      for (const { source, departures } of objects) {
        for (const departure of departures)
          if (matches(departure) && !isGenerators(source, departure) && !isEncrypted(source, departure))
            yield violation(source, departure);
      }
    },
  };
}

/** The generator watches Gatekeeper through an Event with this stray field, as upstream's does. No user can remove it. */
function isGenerators({ object, intent }: Placed, { path }: Departure): boolean {
  return intent === "forbidden" && object.kind === "Event" && path.join() === "annotations";
}

/** SOPS adds a field and replaces values, and whatever applies the file undoes both. */
function isEncrypted({ object }: Placed, { path }: Departure): boolean {
  return isMap(object.sops) && (path[0] === "sops" || (stringAt(object, ...path) ?? "").startsWith("ENC["));
}

/** As Flux and envsubst write one, or Argo CD's Vault plugin. */
const PLACEHOLDER = /\$\{[^}]+\}|^<.+>$/;

function violation(source: Placed, departure: Departure): Violation {
  const { message, hint } = mismatchFinding(departure, source.origin, "schema");
  const isPlaceholder =
    departure.kind !== "unknown-field" && PLACEHOLDER.test(stringAt(source.object, ...departure.path) ?? "");
  return {
    source,
    path: departure.path,
    message: `${identityOf(source.object).kind}: ${message}${isPlaceholder ? ", unless another tool fills it in" : ""}`,
    hint: betterHint(departure, hint),
    severity: source.intent === "applied" && !isPlaceholder ? "error" : "warning",
  };
}

function betterHint(departure: Departure, hint: string): string {
  if (departure.belongs) return `check the indentation: it belongs ${departure.belongs}`;
  // The closest word may mean the opposite, as Exists does for NotExists.
  const isGuess = departure.kind === "wrong-value" && hint.endsWith("?");
  return isGuess ? `${hint} The choices are ${departure.allowed.join(", ")}` : hint;
}

const isMissing = (departure: Departure): boolean =>
  departure.kind === "wrong-type" && departure.found === undefined;

const WEIGHT = "It is a warning in an object that a policy only compares, and never applies.";

export const unknownField = departureRule(
  {
    id: "schema/unknown-field",
    severity: "error",
    title: "An object has a field that its kind does not have",
    explanation: `The API server refuses the object, or drops the field and with it whatever it was meant to restrict. Built-in kinds, the policy and placement kinds, PassSecret, ComputeFirewall and the kinds of CRDs in the sources are checked, also inside policies and Terraform. ${WEIGHT}`,
    fix: "Correct the spelling or the indentation, or remove the field.",
    nist: ["CM-6"],
  },
  ({ kind }) => kind === "unknown-field",
);

export const wrongTypeRule = departureRule(
  {
    id: "schema/wrong-type",
    severity: "error",
    title: "A field holds the wrong type of value",
    explanation: `The usual causes are an unquoted number or \`true\` where text is needed, and one value where a list is. Values with a policy template are not judged. ${WEIGHT}`,
    fix: "Quote the value, or write the list or map that the field takes.",
  },
  (departure) => departure.kind === "wrong-type" && !isMissing(departure),
);

export const wrongValue = departureRule(
  {
    id: "schema/wrong-value",
    severity: "error",
    title: "A field holds a value that it does not allow",
    explanation: `The value is not one of the field's choices, which are case-sensitive, or is not a valid quantity, interval or base64 text. Values with a policy template are not judged. ${WEIGHT}`,
    fix: "Use one of the values that the finding lists.",
  },
  ({ kind }) => kind === "wrong-value" || kind === "other",
);

export const missingField = departureRule(
  {
    id: "schema/missing-field",
    severity: "error",
    title: "An object lacks a required field",
    explanation:
      "The API server refuses the object. A `musthave` or `mustnothave` object in a policy is a fragment, and need not be complete.",
    fix: "Add the field.",
  },
  isMissing,
);
