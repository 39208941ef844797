// Whatever differs in an object and no other area accounts for.
import type { FieldChange } from "../../core/field-diff.ts";
import { groupBy } from "../../core/groups.ts";
import { describeObject } from "../../core/identity.ts";
import type { Placed } from "../../model/placed.ts";
import { fingerprint, isList, isMap, sameValue, type Value } from "../../core/value.ts";
import { appliedObjects } from "../../apis/ocm/fragments.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { reasonsOf } from "../../analyses/rbac/changes/access.ts";
import { accountedFor, type Accounting } from "./accounted.ts";
import type { Cause } from "./blame.ts";
import type { Draft } from "./draft.ts";
import { changedFields, sitesOfFields, subjectOf } from "./fields.ts";
import { objectKey, type Pair } from "./pairs.ts";
import type { States } from "../../apis/rbac/rollout-states.ts";
import type { Leftover } from "./rollout.ts";
import type { Scene } from "./scene.ts";
import { both, opposite, type Both } from "./sides.ts";

type Versions = Both<Placed | undefined>;

const INTENTS = ["applied", "expected", "forbidden"] as const;

/** Without `states`, nothing at the place is in force, and so no other area has looked at it. */
export function objectChanges(
  scene: Scene,
  states: States | undefined,
  explained: ReadonlySet<string>,
): Draft[] {
  const accounting = accountedFor(explained, states);
  const leftovers = groupBy(scene.leftovers, ({ placed }) => objectKey(placed.object));
  return scene.pairs
    .flatMap((pair) => INTENTS.flatMap((intent) => versionsIn(pair, intent)))
    .filter((versions) => !isPolicyMatter(versions, scene))
    .flatMap((versions) => {
      const { base } = versions;
      const kept = base?.intent === "applied" ? (leftovers.get(objectKey(base.object)) ?? []) : [];
      return changesOf(versions, kept, accounting(versions), scene);
    });
}

/** The statements of one intent that differ, old beside new. */
function versionsIn(pair: Pair, intent: Placed["intent"]): Versions[] {
  const stated = both((side) => {
    const own = pair[side].filter((placed) => placed.intent === intent);
    return intent === "applied"
      ? appliedObjects(own)
      : [...groupBy(own, ({ object }) => fingerprint(object)).values()].map(([first]) => first);
  });
  // A policy compares lists in any order.
  const isSame = (a: Placed, b: Placed): boolean =>
    intent === "applied"
      ? sameValue(a.object, b.object)
      : (intent === "expected" || a.via?.remediationAction === b.via?.remediationAction) &&
        sameValue(unordered(a.object), unordered(b.object));
  const own = both((side) =>
    stated[side].filter((placed) => !stated[opposite(side)].some((other) => isSame(placed, other))),
  );
  return Array.from({ length: Math.max(own.base.length, own.head.length) }, (_, i) =>
    both((side) => own[side][i]),
  );
}

/** Policies have an area of their own, which also lists what comes and goes with them. */
function isPolicyMatter({ base, head }: Versions, { moves }: Scene): boolean {
  const { object, via } = (head ?? base) as Placed;
  const kind = ocmKindOf(object);
  if (!via) return kind === "Policy" || kind === "ConfigurationPolicy";
  return moves.has(via.policy) && (!base || !head || sameValue(base.object, head.object));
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
  accounting: Accounting,
  scene: Scene,
): Draft[] {
  const fields = untoldFields(versions, accounting);
  if (!fields) return [];
  const { object } = (versions.head ?? versions.base) as Placed;
  const about = (own: readonly FieldChange[]): Pick<Draft, "area" | "subject" | "at" | "fields"> => {
    const { side, sites } = sitesOfFields(versions, own);
    return {
      area: "object",
      subject: subjectOf(object),
      at: scene.causeOf(side, sites) as Cause,
      fields: own,
    };
  };
  const staying = fields.filter((field) => stays(field, kept));
  const changed = {
    ...about(fields.filter((field) => !stays(field, kept))),
    ...describe(versions, accounting.doubt, scene),
  };
  if (versions.head ? staying.length === 0 : kept.length === 0) return [changed];
  const message = `${describeObject(object)} ${versions.head ? "keeps what is taken out of it" : "stays"}`;
  const retained: Draft = {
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
  { coversPresence, coversField }: Accounting,
): FieldChange[] | undefined {
  if (!versions.base || !versions.head) return coversPresence ? undefined : changedFields(versions);
  const all = changedFields(versions);
  const untold = all.filter(({ path }) => !coversField(path));
  return untold.length > 0 || all.length === 0 ? untold : undefined;
}

function stays({ path, after }: FieldChange, kept: readonly Leftover[]): boolean {
  return after === undefined && kept.some(({ why }) => why !== "labelled" || path[1] === "labels");
}

type Said = Pick<Draft, "severity" | "message">;

function describe(
  versions: Versions,
  doubt: string | undefined,
  scene: Scene,
): Said & Pick<Draft, "effect" | "details"> {
  const { base, head } = versions;
  const placed = (head ?? base) as Placed;
  const effect = !base ? "gained" : head ? "changed" : "lost";
  const said =
    placed.intent === "applied" ? describeApplied(placed, effect, scene) : describeDemand(placed, effect);
  if (!doubt) return { ...said, effect };
  return {
    ...said,
    effect: "unknown",
    severity: "medium",
    details: [{ message: `not evaluated: ${doubt}` }],
  };
}

type Plain = "gained" | "changed" | "lost";

function describeApplied({ object, via }: Placed, effect: Plain, { pruned }: Scene): Said {
  const isPruned =
    effect === "lost" && pruned.some((placed) => objectKey(placed.object) === objectKey(object));
  const what = isPruned ? "is pruned" : { gained: "is new", changed: "changes", lost: "is deleted" }[effect];
  return {
    severity: effect === "lost" ? "medium" : "low",
    message: `${describeObject(object)} ${what}${via ? `, by policy ${via.policy}` : ""}`,
  };
}

/** For what a policy expects or forbids. */
function describeDemand({ object, via, intent }: Placed, effect: Plain): Said {
  const verb =
    intent === "expected" ? "expects" : via?.remediationAction === "enforce" ? "deletes" : "forbids";
  const when = { gained: `now ${verb}`, changed: `changes what it ${verb} in`, lost: `no longer ${verb}` }[
    effect
  ];
  return {
    severity: intent === "forbidden" ? "medium" : "low",
    message: `Policy ${via?.policy} ${when} ${describeObject(object)}`,
  };
}
