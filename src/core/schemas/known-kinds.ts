import { identityOf } from "../identity.ts";
import { listAt, stringAt, valueAt, type Value, type ValueMap } from "../value.ts";
import { FORMAT_KINDS } from "./formats.ts";
import { notationReader } from "./notation.ts";
import { ANY_SCHEMA, fromOpenApi, type Schema } from "./schema.ts";
import builtin from "./builtin.generated.json" with { type: "json" };

export const KUBERNETES_VERSION = builtin.version;

/** One served version of a kind. */
export interface KnownKind {
  readonly apiVersion: string;
  readonly kind: string;
  readonly from: "kubernetes" | "fleetward" | "crd";
  readonly schema: () => Schema;
}

const read = notationReader(builtin.types);

/** Whatever its kind, an object has these fields. */
function asObject(schema: Schema, status?: Schema): Schema {
  const fields = new Map(schema.fields)
    .set("apiVersion", ANY_SCHEMA)
    .set("kind", ANY_SCHEMA)
    .set("metadata", read("#ObjectMeta"));
  return { ...schema, type: "object", fields: status ? fields.set("status", status) : fields };
}

function known(name: string, from: KnownKind["from"], make: () => Schema): KnownKind {
  const [apiVersion = "", kind = ""] = name.split(" ");
  let schema: Schema | undefined;
  return { apiVersion, kind, from, schema: () => (schema ??= make()) };
}

export const SHIPPED_KINDS: readonly KnownKind[] = [
  ...Object.entries(builtin.kinds).map(([name, type]) => known(name, "kubernetes", () => read(type))),
  ...Object.entries(FORMAT_KINDS).map(([name, fields]) =>
    known(name, "fleetward", () => asObject(read(fields), ANY_SCHEMA)),
  ),
];

/** For a kind that nothing describes: only its metadata is judged. */
export const ANY_OBJECT = asObject({ type: "object", others: ANY_SCHEMA });

/** The kinds that an object defines, if it is a CRD. */
export function kindsDefinedBy(object: ValueMap): KnownKind[] {
  if (object.kind !== "CustomResourceDefinition" || identityOf(object).group !== "apiextensions.k8s.io")
    return [];
  const [group, kind] = [stringAt(object, "spec", "group"), stringAt(object, "spec", "names", "kind")];
  const schemaOf = (version: Value): Schema => {
    const schema = fromOpenApi(valueAt(version, "schema", "openAPIV3Schema"));
    return schema.fields ? asObject(schema, schema.fields.get("status") ?? ANY_SCHEMA) : ANY_OBJECT;
  };
  return listAt(object, "spec", "versions")
    .filter((version) => group && kind && valueAt(version, "served") === true)
    .map((version) => known(`${group}/${stringAt(version, "name")} ${kind}`, "crd", () => schemaOf(version)));
}
