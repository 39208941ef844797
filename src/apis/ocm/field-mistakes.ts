// A field that is misspelt or of the wrong type would be passed over, and with it whatever it was to demand.
import type { Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import type { Sourced } from "../../core/origin.ts";
import { SHIPPED_KINDS } from "../../core/schemas/known-kinds.ts";
import { ANY_SCHEMA, type Schema } from "../../core/schemas/schema.ts";
import { validate, type Departure } from "../../core/schemas/validate.ts";
import { mismatchFinding } from "../../core/shape.ts";
import { closest } from "../../core/suggest.ts";
import type { ValueMap } from "../../core/value.ts";
import { because, together, type Verdict } from "../../model/verdict.ts";

const SCHEMAS = new Map(
  SHIPPED_KINDS.filter(({ from }) => from === "fleetward").map(({ kind, schema }) => [kind, schema]),
);
const ENTRIES = "object-templates";

const TEXT: Schema = { type: "string" };
const MAP: Schema = { type: "object", others: ANY_SCHEMA };
const mapOf = (fields: Record<string, Schema>): Schema => ({
  type: "object",
  fields: new Map(Object.entries(fields)),
});
/** Only these count in a definition's metadata. Without its name, a definition is a search that any object may meet. */
const DEFINITION = mapOf({
  metadata: mapOf({ name: TEXT, namespace: TEXT, labels: MAP, annotations: MAP }),
});

/** Other stray fields are dropped by a hub as they are here, and `check` reports them. */
function mayChangeMeaning(departure: Departure): boolean {
  if (departure.kind !== "unknown-field") return departure.kind === "wrong-type";
  const key = String(departure.path.at(-1));
  return key.startsWith(ENTRIES) || closest(key, departure.known) !== undefined;
}

function finder(departures: (object: ValueMap) => Departure[]): (source: Sourced) => Finding[] {
  const mistakes = oncePer((object: ValueMap) => departures(object).filter(mayChangeMeaning));
  return ({ object, origin }) =>
    mistakes(object).map((mistake) => mismatchFinding(mistake, origin, "schema"));
}

function departuresFrom(schema: Schema | undefined, object: ValueMap): Departure[] {
  return schema ? validate(object, schema, { isFragment: true, hasTemplates: false }) : [];
}

/** In a policy or what places it. Entries are judged one by one, since a raw template gives them too. */
export const mistakesInPolicy = finder((object) =>
  departuresFrom(SCHEMAS.get(identityOf(object).kind)?.(), object).filter(
    ({ path }) => path[0] !== "metadata" && (path[1] !== ENTRIES || path.length === 2),
  ),
);

/** In an entry of `object-templates`. */
export const mistakesInEntry = finder((entry) =>
  departuresFrom(
    SCHEMAS.get("ConfigurationPolicy")?.().fields?.get("spec")?.fields?.get(ENTRIES)?.items,
    entry,
  ),
);

/** In an objectDefinition, once it is rendered. */
export const mistakesInDefinition = finder((object) => departuresFrom(DEFINITION, object));

/** What the author meant is not known, so a mistake keeps a policy from passing, but does not fail it. */
export function unknownAfter(mistakes: readonly Finding[], isSensitive: boolean): Verdict {
  return together(
    mistakes.map((mistake) =>
      because("unknown", mistake, {
        // The words name a key, which may have been made from a Secret's value.
        message: `the policy may not demand what was meant: ${isSensitive ? "a field is misspelt or of the wrong type" : mistake.message}`,
        hint: mistake.hint,
      }),
    ),
  );
}
