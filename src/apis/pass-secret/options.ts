// The fields of a PassSecret that pass-operator does not have. Each is off unless set.
import { mapAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";

export interface ValueOptions {
  /** `Trimmed`, `Raw` or `FirstLine`. */
  readonly format: string;
  readonly field: string | undefined;
  /** The value is only for templates, and gets no key of its own. */
  readonly omit: boolean;
}

export interface Options {
  readonly values: ReadonlyMap<string, ValueOptions>;
  readonly templates: ReadonlyMap<string, string>;
  readonly recreates: boolean;
  readonly retains: boolean;
  readonly restartsWorkloads: boolean;
}

export function readOptions(object: ValueMap): Options {
  const spec = mapAt(object, "spec");
  const values = Object.entries(mapAt(spec, "values")).map(([key, value]): [string, ValueOptions] => [
    key,
    {
      format: stringAt(value, "format") ?? "Trimmed",
      field: stringAt(value, "field"),
      omit: valueAt(value, "omit") === true,
    },
  ]);
  const templates = Object.entries(mapAt(spec, "templates")).filter(
    (template): template is [string, string] => typeof template[1] === "string",
  );
  return {
    values: new Map(values),
    templates: new Map(templates),
    recreates: spec.recreate === true,
    retains: spec.deletionPolicy === "Retain",
    restartsWorkloads: spec.rolloutRestart === true,
  };
}

/** The keys that the Secret gets, given those of `encryptedData`. */
export function secretKeys(keys: readonly string[], { values, templates }: Options): string[] {
  return [...new Set([...keys.filter((key) => !values.get(key)?.omit), ...templates.keys()])];
}
