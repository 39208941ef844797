// Config Connector's annotations, other than the project.
import type { ValueMap } from "../../../core/value.ts";
import { ANNOTATION, annotationOf } from "../names.ts";

const INTERVAL = `${ANNOTATION}reconcile-interval-in-seconds`;
const DELETION_POLICY = `${ANNOTATION}deletion-policy`;

const CHOICES: Readonly<Record<string, readonly string[]>> = {
  [DELETION_POLICY]: ["abandon", "delete", "none"],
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

function choiceMistake(object: ValueMap, key: string): string | undefined {
  const [written, choices = []] = [annotationOf(object, key), CHOICES[key]];
  return written && !choices.includes(written)
    ? `the annotation ${key} must be ${choices.join(" or ")}`
    : undefined;
}

export function annotationMistakes(object: ValueMap): string[] {
  const isInterval = /^\d*$/.test(annotationOf(object, INTERVAL) ?? "");
  return [
    ...(isInterval ? [] : [`the annotation ${INTERVAL} must be a whole number, 0 or more`]),
    ...Object.keys(CHOICES).flatMap((key) => choiceMistake(object, key) ?? []),
  ];
}

/** A misspelt `abandon` must not delete the rule. */
export function deletionPolicy(object: ValueMap): { readonly abandons: boolean; readonly mistake?: string } {
  return {
    abandons: annotationOf(object, DELETION_POLICY) === "abandon",
    mistake: choiceMistake(object, DELETION_POLICY),
  };
}
