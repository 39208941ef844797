import { ANY_SCHEMA, type Schema } from "./schema.ts";

/**
 * A schema, written briefly:
 * - `"string"` is a type, `"A|B"` a choice of words, and `"#Name"` a named type;
 * - `[item]` is a list;
 * - `{ field: …, "required!": …, "*": … }` is a map, where `*` stands for any other key.
 */
export type Notation = string | readonly Notation[] | { readonly [field: string]: Notation };

/** Turns notation into schemas. A named type is expanded once, when a kind that uses it is first needed. */
export function notationReader(types: Readonly<Record<string, Notation>>): (notation: Notation) => Schema {
  const named = new Map<string, Schema>();

  function read(notation: Notation): Schema {
    if (typeof notation === "string")
      return notation.startsWith("#") ? readNamed(notation.slice(1)) : word(notation);
    if (Array.isArray(notation)) return { type: "array", items: read((notation as Notation[])[0] ?? "any") };
    const { "*": others, ...fields } = notation as Record<string, Notation>;
    const bare = (name: string): string => name.replace(/!$/, "");
    return {
      type: "object",
      fields: new Map(Object.entries(fields).map(([name, field]) => [bare(name), read(field)])),
      required: Object.keys(fields)
        .filter((name) => name.endsWith("!"))
        .map(bare),
      others: others === undefined ? undefined : read(others),
    };
  }

  function readNamed(name: string): Schema {
    const known = named.get(name);
    if (known) return known;
    const notation = types[name];
    if (notation === undefined) throw new Error(`no schema is named ${name}`);
    // Entered while still empty, since a type may contain itself.
    const schema = { ...ANY_SCHEMA };
    named.set(name, schema);
    return Object.assign(schema, read(notation));
  }

  return read;
}

function word(text: string): Schema {
  return text.includes("|") ? { type: "string", allowed: [...new Set(text.split("|"))] } : { type: text };
}
