import * as z from "zod/mini";
import { isList, isMap, type Value } from "../../core/value.ts";

export const FORMAT_VERSION = 1;

/** Editors show these descriptions, through the JSON Schema. */
function described<T extends z.ZodMiniType>(schema: T, description: string): T {
  return schema.check(z.describe(description));
}

function optional(schema: z.ZodMiniType, description: string): z.ZodMiniType {
  return described(z.optional(z.nullable(schema)), description);
}

const text = z.string().check(z.minLength(1, "write a value here"));
const labels = z.record(z.string(), z.string());

/**
 * A field with several forms. Validation picks the form that was written, which gives an exact message
 * where a union could only say that none fits. The JSON Schema offers them all.
 */
type Forms = { readonly text: z.ZodMiniType; readonly list?: z.ZodMiniType; readonly map?: z.ZodMiniType };
type Choose = (forms: Forms, field: string) => z.ZodMiniType;

const anyForm: Choose = (forms) => z.union(Object.values(forms));

export function formWrittenIn(holder: Value): Choose {
  return (forms, field) => {
    const value = isMap(holder) ? holder[field] : undefined;
    if (typeof value === "string") return forms.text;
    return (isList(value) ? forms.list : undefined) ?? forms.map ?? forms.text;
  };
}

export function sourceSchema(choose: Choose): z.ZodMiniType {
  return z.strictObject({
    path: described(
      z.string().check(z.minLength(1, "name a file or folder")),
      "A file or folder, relative to this file.",
    ),
    to: optional(
      choose({ text, list: z.array(text), map: labels }, "to"),
      "A cluster's name, a list of names, or the labels that clusters must have. The default is every cluster.",
    ),
    varFile: optional(
      choose({ text, list: z.array(text) }, "varFile"),
      "Terraform variable files, relative to the source's folder or else to this file.",
    ),
    vars: optional(z.record(z.string(), z.unknown()), "Terraform variables, which replace those of varFile."),
    locals: optional(
      z.record(z.string(), z.string()),
      "HCL expressions for locals that a package leaves undefined.",
    ),
  });
}

export const waiverSchema = z.strictObject({
  rule: described(
    z.string().check(z.regex(/^[a-z0-9-]+\/[a-z0-9-]+$/, "write a rule's id, such as rbac/wildcard")),
    "The rule's id.",
  ),
  object: optional(
    z.string().check(z.regex(/^[^/\s]+\/.+$/, "write KIND/NAME or KIND/NAMESPACE/NAME")),
    "KIND/NAME or KIND/NAMESPACE/NAME.",
  ),
  file: optional(text, "The file or folder of the finding, relative to this file."),
  reason: described(
    z.string().check(z.regex(/\S/, "say why the finding is accepted")),
    "Why the finding is accepted.",
  ),
  until: described(
    z.iso.date("write a day of the calendar as YYYY-MM-DD"),
    "The last day on which the waiver holds.",
  ),
});

export function configSchema(choose: Choose, source: z.ZodMiniType, waiver: z.ZodMiniType): z.ZodMiniType {
  return z.strictObject({
    version: optional(z.literal(FORMAT_VERSION), "The version of this file's format. The default is 1."),
    clusters: optional(
      choose({ text, map: z.record(z.string(), z.nullable(labels)) }, "clusters"),
      "Each cluster's labels by its name, or the path of a file or folder of exported ManagedClusters.",
    ),
    contexts: optional(
      z.record(z.string(), text),
      "The kubeconfig context of each cluster whose context is not its name.",
    ),
    sources: optional(
      z.array(source).check(z.minLength(1, "list a source, or remove the key to read the whole folder")),
      "What is sent where. The default is every root below this folder, to every cluster.",
    ),
    waivers: optional(z.array(waiver), "Findings that are accepted for a time."),
  });
}

export function fleetJsonSchema(): object {
  const schema = configSchema(anyForm, sourceSchema(anyForm), waiverSchema);
  return { ...z.toJSONSchema(schema, { target: "draft-7" }), title: "fleetward.yaml" };
}
