// Whatever differs in an object and no other area accounts for.
import type { FieldChange } from "../../core/field-diff.ts";
import { groupBy } from "../../core/groups.ts";
import { describeObject, identityOf, objectId, objectKey } from "../../core/identity.ts";
import { fingerprint, isList, isMap, sameValue, type Value } from "../../core/value.ts";
import type { DestinationDiff, Explained } from "../../model/diff/comparison.ts";
import { changedFields, sitesOfFields } from "../../model/diff/fields.ts";
import type { Pair } from "../../model/diff/pairs.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { reasonsOf, type Leftover } from "../../model/diff/rollout.ts";
import { both, opposite, versionsPresent, type Both, type SidePosition } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { describeHop, extentsOf, templatedPaths, type Placed } from "../../model/placed.ts";
import { heldOf } from "../deliver/destination.ts";
import type { Explainer } from "./explained.ts";

type Versions = Both<Placed | undefined>;

const INTENTS = ["applied", "expected", "forbidden"] as const;

export function objectChanges(
  place: DestinationDiff,
  explain: Explainer,
  deliverers: LoadedFleet["deliverers"],
): RawChange[] {
  const leftovers = groupBy(place.leftovers, ({ placed }) => objectKey(placed.object));
  return place.pairs
    .flatMap((pair) => INTENTS.flatMap((intent) => versionsIn(pair, intent, deliverers)))
    .flatMap((versions) => {
      const explained = explain(versions);
      if (explained === "wholly") return [];
      const { base } = versions;
      const kept = base?.intent === "applied" ? (leftovers.get(objectKey(base.object)) ?? []) : [];
      return changesOf(versions, kept, explained, place);
    });
}

/** The statements of one intent that differ, old beside new. */
function versionsIn(pair: Pair, intent: Placed["intent"], deliverers: LoadedFleet["deliverers"]): Versions[] {
  const stated = both((side) => {
    const own = pair[side].filter((placed) => placed.intent === intent);
    return intent === "applied"
      ? heldOf(own, deliverers)
      : [...groupBy(own, ({ object }) => fingerprint(object)).values()].map(([first]) => first);
  });
  // What is only looked for is compared with its lists in any order.
  const isSame = (a: Placed, b: Placed): boolean =>
    intent === "applied"
      ? sameValue(a.object, b.object)
      : (intent === "expected" || a.via?.deletes === b.via?.deletes) &&
        sameValue(unordered(a.object), unordered(b.object));
  const own = both((side) =>
    stated[side].filter((placed) => !stated[opposite(side)].some((other) => isSame(placed, other))),
  );
  return Array.from({ length: Math.max(own.base.length, own.head.length) }, (_, i) =>
    both((side) => own[side][i]),
  );
}

function unordered(value: Value): Value {
  if (isList(value)) return value.map((item) => fingerprint(unordered(item))).toSorted();
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unordered(item)]))
    : value;
}

function changesOf(
  versions: Versions,
  kept: readonly Leftover[],
  explained: Explained,
  place: DestinationDiff,
): RawChange[] {
  const fields = untoldFields(versions, explained);
  if (!fields) return [];
  const { object } = (versions.head ?? versions.base) as Placed;
  const about = (own: readonly FieldChange[]): Pick<RawChange, "area" | "subject" | "at" | "fields"> => {
    const { side, sites } = sitesOfFields(versions, own);
    return {
      area: "object",
      subject: objectId(identityOf(object)),
      at: place.causeOf(side, sites) as SidePosition,
      fields: own,
    };
  };
  const staying = fields.filter((field) => stays(field, kept));
  const changed = {
    ...about(fields.filter((field) => !stays(field, kept))),
    ...describe(versions, place),
    ...(explained.notEvaluated && unevaluated(versions, fields, explained.notEvaluated)),
  };
  if (versions.head ? staying.length === 0 : kept.length === 0) return [changed];
  const message = `${describeObject(object)} ${versions.head ? "keeps what is taken out of it" : "stays"}`;
  const retained: RawChange = {
    ...about(staying),
    ...reasonsOf(kept),
    effect: "retained",
    severity: "medium",
    message,
  };
  return staying.length === fields.length ? [retained] : [retained, changed];
}

/** Undefined when other areas tell all that there is to tell. */
function untoldFields(
  versions: Versions,
  { coversPresence, coversField }: Explained,
): FieldChange[] | undefined {
  if (!versions.base || !versions.head) return coversPresence ? undefined : changedFields(versions);
  const all = changedFields(versions);
  const untold = all.filter(({ path }) => !coversField(path));
  return untold.length > 0 || all.length === 0 ? untold : undefined;
}

function stays({ path, after }: FieldChange, kept: readonly Leftover[]): boolean {
  return after === undefined && kept.some(({ why }) => why.keeps !== "labels" || path[1] === "labels");
}

type Said = Pick<RawChange, "severity" | "message">;

function describe(versions: Versions, place: DestinationDiff): Said & Pick<RawChange, "effect"> {
  const { base, head } = versions;
  const placed = (head ?? base) as Placed;
  const effect = !base ? "gained" : head ? "changed" : "lost";
  const said =
    placed.intent === "applied" ? describeApplied(placed, effect, place) : describeDemand(placed, effect);
  return { ...said, effect };
}

/** What an edit may hide is the fields that it touches; in an object that comes or goes, all that is unknown. */
function unevaluated(
  versions: Versions,
  fields: readonly FieldChange[],
  why: string,
): Pick<RawChange, "effect" | "details" | "mayHide"> {
  const present = versionsPresent(versions);
  const templated = present.flatMap(templatedPaths);
  const lone = templated.length > 0 ? templated : undefined;
  const paths = present.length === 2 ? fields.map(({ path }) => path) : lone;
  const mayHide = present.flatMap(({ object, intent }) =>
    intent === "applied" ? extentsOf(object, paths) : [],
  );
  return { effect: "unknown", details: [{ message: `not evaluated: ${why}` }], mayHide };
}

type Plain = "gained" | "changed" | "lost";

function describeApplied({ object, via }: Placed, effect: Plain, { pruned }: DestinationDiff): Said {
  const isPruned =
    effect === "lost" && pruned.some((placed) => objectKey(placed.object) === objectKey(object));
  const what = isPruned ? "is pruned" : { gained: "is new", changed: "changes", lost: "is deleted" }[effect];
  return {
    severity: effect === "lost" ? "medium" : "low",
    message: `${describeObject(object)} ${what}${via ? `, by ${describeHop(via)}` : ""}`,
  };
}

/** For what a deployer expects or forbids. */
function describeDemand({ object, via, intent }: Placed, effect: Plain): Said {
  const verb = intent === "expected" ? "expects" : via?.deletes ? "deletes" : "forbids";
  const when = { gained: `now ${verb}`, changed: `changes what it ${verb} in`, lost: `no longer ${verb}` }[
    effect
  ];
  return {
    severity: intent === "forbidden" ? "medium" : "low",
    message: `${via?.kind} ${via?.name} ${when} ${describeObject(object)}`,
  };
}
