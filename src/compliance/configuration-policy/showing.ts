// Turns objects and differences into what reports show. Every live or rendered value passes through here.
import { identityOf } from "../../core/identity.ts";
import { HIDDEN, masked } from "../../core/masking.ts";
import type { Sourced } from "../../core/origin.ts";
import { isUnshown } from "../../core/sensitive.ts";
import {
  childOf,
  fingerprint,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { isSecretsAnnotation, isWithheld } from "../../apis/ocm/credentials.ts";
import type { Difference } from "./compare.ts";
import { lastManager } from "./managers.ts";
import type { FieldDifference, ObjectName } from "../../model/verdict.ts";

export const REDACTED = "(redacted)";
const LONGEST_VALUE = 400;
const TOKEN_KINDS = ["OAuthAccessToken", "OAuthAuthorizeToken", "OAuthClient"];

/** An objectDefinition, ready to compare. */
export interface Definition extends Sourced {
  /** The entry of `object-templates` that holds it. */
  readonly entry: ValueMap;
  /** Set when a template read a Secret. It says whether a word is public all the same, as the policy spells it. */
  readonly isPublic?: (word: string) => boolean;
}

export function nameOf(object: ValueMap, { isPublic }: Pick<Definition, "isPublic">): ObjectName {
  const shown = (word: string): string => (!word || !isPublic || isPublic(word) ? word : REDACTED);
  const { apiVersion, kind, namespace, name } = identityOf(object);
  return {
    apiVersion: shown(apiVersion),
    kind: shown(kind),
    namespace: shown(namespace),
    // Older tokens of OpenShift are their own names.
    name: (kind.endsWith("Token") && TOKEN_KINDS.includes(kind) && name ? REDACTED : shown(name)) || "-",
  };
}

export function describeName({ kind, namespace, name }: ObjectName): string {
  if (name === "-") return namespace ? `${kind} in ${namespace}` : kind;
  return `${kind} ${namespace && `${namespace}/`}${name}`;
}

export function fieldsOf(
  differences: readonly Difference[],
  definition: Definition,
  live: ValueMap,
): FieldDifference[] {
  const [safeLive, safeWanted] = [live, definition.object].map((object) =>
    masked(object, (value, path) => isSecretsAnnotation(object, path) || isWithheld(value)),
  );
  const hidesAll =
    definition.isPublic !== undefined || /^(none|log)$/i.test(stringAt(definition.entry, "recordDiff") ?? "");
  return differences.map(({ path, written, expected, actual }) => {
    const at = definition.origin(written);
    const { file, line } = at;
    const isHidden = hidesAll || isUnshown(at) || isPrivate(live, path);
    const shown = (value: Value | undefined, safe: Value | undefined): string | undefined =>
      value === undefined ? undefined : isHidden ? REDACTED : oneLine(safe ?? null);
    const manager = lastManager(live, path);
    return {
      path: spelt(path, live, definition),
      ...(expected === undefined ? {} : { expected: shown(expected, valueAt(safeWanted, ...written)) }),
      ...(actual === undefined ? {} : { actual: shown(actual, valueAt(safeLive, ...path)) }),
      ...(manager === undefined ? {} : { manager }),
      file,
      line,
    };
  });
}

/** Of a Secret or a token, little more than the labels is shown. */
function isPrivate(live: ValueMap, path: Path): boolean {
  const { kind } = identityOf(live);
  return (kind === "Secret" || TOKEN_KINDS.includes(kind)) && path[0] !== "type" && path[1] !== "labels";
}

function oneLine(value: Value): string {
  if (value === HIDDEN) return REDACTED;
  const text = fingerprint(value).replaceAll(HIDDEN, REDACTED);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** Items go by name where they have one, so that clusters which order them differently share a cause. */
function spelt(path: Path, live: ValueMap, { isPublic = () => true }: Definition): string {
  let node: Value | undefined = live;
  const steps = path.map((step, index) => {
    node = childOf(node, step);
    if (typeof step === "number") {
      const name = stringAt(node, "name");
      return name && isPublic(name) ? `[name=${name}]` : `[${step}]`;
    }
    // A key can be made from a Secret's value too.
    const key = isPublic(step) || index === 0 ? step : REDACTED;
    return /^[\w()-]+$/.test(key) ? `${index > 0 ? "." : ""}${key}` : `[${JSON.stringify(key)}]`;
  });
  return steps.join("");
}
