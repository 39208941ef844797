import { groupBy } from "../../../core/groups.ts";
import { identityOf, type Identity } from "../../../core/identity.ts";
import {
  ANY_OBJECT,
  kindsDefinedBy,
  SHIPPED_KINDS,
  type KnownKind,
} from "../../../core/schemas/known-kinds.ts";
import { validate, type Departure } from "../../../core/schemas/validate.ts";
import { isFragment, type Placed } from "../../../model/placed.ts";

/** An object, held against the schema of its kind. */
export interface JudgedObject {
  readonly source: Placed;
  readonly identity: Identity;
  /** Undefined when nothing describes this version of the kind. */
  readonly known: KnownKind | undefined;
  /** Every kind that is described. */
  readonly catalogue: readonly KnownKind[];
  readonly departures: readonly Departure[];
}

interface Candidate extends KnownKind {
  readonly root?: string;
}

/** Gives a judge that knows the shipped kinds, and those of the CRDs among the objects. */
export function judgeWith(objects: readonly Placed[]): (source: Placed) => JudgedObject {
  const distinct = new Map(
    objects.filter(({ intent }) => intent !== "forbidden").map((source) => [source.object, source]),
  );
  const defined = [...distinct.values()].flatMap(({ object, root }) =>
    kindsDefinedBy(object).map((kind) => ({ ...kind, root })),
  );
  const catalogue: Candidate[] = [...defined, ...SHIPPED_KINDS];
  const byName = groupBy(catalogue, ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
  return (source) => {
    const identity = identityOf(source.object);
    const all = byName.get(`${identity.apiVersion} ${identity.kind}`) ?? [];
    // Roots may hold different releases of one CRD. An object's own root decides; else any may be the one installed.
    const own = all.filter(({ root }) => root === source.root);
    const candidates = own.length > 0 ? own : all;
    return {
      source,
      identity,
      catalogue,
      known: candidates[0],
      departures: fewestDepartures(source, candidates),
    };
  };
}

function fewestDepartures(source: Placed, candidates: readonly KnownKind[]): Departure[] {
  const leniency = { isFragment: isFragment(source), hasTemplates: source.hasTemplates ?? false };
  let fewest: Departure[] | undefined;
  for (const candidate of candidates) {
    const departures = validate(source.object, candidate.schema(), leniency);
    if (!fewest || departures.length < fewest.length) fewest = departures;
    if (fewest.length === 0) break;
  }
  return fewest ?? validate(source.object, ANY_OBJECT, leniency);
}
