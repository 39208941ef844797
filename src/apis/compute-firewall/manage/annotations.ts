// Config Connector's annotations, and their mistakes.
import { closest, didYouMean } from "../../../core/suggest.ts";
import { mapAt, type ValueMap } from "../../../core/value.ts";
import { ANNOTATION, annotationOf, PROJECT_ID } from "../names.ts";
import type { Flaw } from "../spec-fields.ts";

const INTERVAL = `${ANNOTATION}reconcile-interval-in-seconds`;
const DELETION_POLICY = `${ANNOTATION}deletion-policy`;
export const ACTUATION_MODE = `${ANNOTATION}actuation-mode`;

const CHOICES: Readonly<Record<string, readonly string[]>> = {
  [DELETION_POLICY]: ["abandon", "delete", "none"],
  [ACTUATION_MODE]: ["Paused", "Reconciling"],
  // `merge` is accepted so that existing objects work, but the spec is never written.
  [`${ANNOTATION}state-into-spec`]: ["absent", "merge"],
  // `resource` keeps a lease in the resource's labels, and a firewall rule has none.
  [`${ANNOTATION}management-conflict-prevention-policy`]: ["none"],
};

export const DEFAULT_INTERVAL_MS = 600_000;

/** The mean time between drift checks. 0 means never. */
export function intervalMs(object: ValueMap): number {
  const written = annotationOf(object, INTERVAL) ?? "";
  return /^\d+$/.test(written) ? Number(written) * 1000 : DEFAULT_INTERVAL_MS;
}

/** Overlooking one of these would delete, change or misplace a rule, so a key that is nearly one is refused. */
const SAFEGUARDS = [DELETION_POLICY, ACTUATION_MODE, PROJECT_ID];

function flawAt(key: string, problem: string, hint: string): Flaw {
  const message = `the annotation ${key} ${problem}`;
  return { kind: "invalid-annotation", path: ["metadata", "annotations", key], message, hint };
}

/** The mistakes in one annotation's value, or in the spelling of its key. */
function flawsOf(object: ValueMap, key: string): Flaw[] {
  const [written, choices] = [annotationOf(object, key), CHOICES[key]];
  if (written === undefined && SAFEGUARDS.includes(key)) {
    return Object.keys(mapAt(object, "metadata", "annotations"))
      .filter((other) => other !== key && closest(other, [key]))
      .map((other) => flawAt(other, "is not known", `did you mean "${key}"?`));
  }
  if (!written || !choices || choices.includes(written)) return [];
  return [
    flawAt(key, `must be ${choices.join(" or ")}`, didYouMean(written, choices, "correct or remove it")),
  ];
}

export function annotationFlaws(object: ValueMap): Flaw[] {
  const isInterval = /^\d*$/.test(annotationOf(object, INTERVAL) ?? "");
  return [
    ...(isInterval ? [] : [flawAt(INTERVAL, "must be a whole number, 0 or more", "write it in seconds")]),
    ...[...Object.keys(CHOICES), PROJECT_ID].flatMap((key) => flawsOf(object, key)),
  ];
}

export function isPaused(object: ValueMap): boolean {
  return annotationOf(object, ACTUATION_MODE) === "Paused";
}

/** A misspelt `abandon` or `Paused` must not delete the rule. */
export function deletionPolicy(object: ValueMap): { readonly abandons: boolean; readonly mistake?: string } {
  const [flaw] = [DELETION_POLICY, ACTUATION_MODE].flatMap((key) => flawsOf(object, key));
  return {
    abandons: annotationOf(object, DELETION_POLICY) === "abandon",
    mistake: flaw && `${flaw.message}; ${flaw.hint}`,
  };
}
