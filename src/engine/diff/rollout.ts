// What a place holds once the head is rolled out over the base. That is more than the head declares:
// a policy takes away only what its settings tell it to.
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { isFragment, type Placed } from "../../model/placed.ts";
import { childOf, isList, isMap, sameValue, stringAt, valueAt, withField } from "../../core/value.ts";
import type { Value, ValueMap } from "../../core/value.ts";
import { readDeclared } from "../../apis/compute-firewall/declared.ts";
import { deletionPolicy, isPaused } from "../../apis/compute-firewall/manage/annotations.ts";
import { isComputeFirewall } from "../../apis/compute-firewall/names.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import { admit, storedName } from "../../apis/rbac/admit.ts";
import bootstrap from "../../apis/rbac/bootstrap.generated.json" with { type: "json" };
import { readOptions } from "../../apis/pass-secret/options.ts";
import { isPassSecret, readPassSecret } from "../../apis/pass-secret/pass-secret.ts";
import type { Destination } from "../../model/fleet.ts";
import { differingPairs, objectKey, type Pair } from "./pairs.ts";
import type { Place } from "./places.ts";

/** An object of the base, or the part of it, that stays although the head does not declare it. */
export interface Leftover {
  readonly placed: Placed;
  readonly why: keyof typeof REASONS;
}

export interface Rollout extends Place {
  readonly pairs: readonly Pair[];
  readonly leftovers: readonly Leftover[];
  /** The objects of `leftovers`. */
  readonly stale: ReadonlySet<Sourced>;
  /** Objects of the base that their policy deletes. */
  readonly pruned: readonly Placed[];
  /** The head's objects, after the leftovers. */
  readonly live: readonly Placed[];
}

const REASONS = {
  unpruned: {
    cause: "does not prune it",
    fix: "first roll out pruneObjectBehavior: DeleteAll, then make this change; or add the object as mustnothave",
  },
  informed: {
    cause: "only informs now, which undoes nothing",
    fix: "enforce a mustnothave for the object, or delete it from the clusters",
  },
  merged: {
    cause: "applies it as musthave, which only adds",
    fix: "set complianceType: mustonlyhave",
  },
  labelled: {
    cause: "does not enforce the absence of its labels",
    fix: "write out metadata.labels, even as {}, with metadataComplianceType: mustonlyhave",
  },
  immutable: {
    cause: "cannot change its roleRef",
    fix: "set complianceType: mustonlyhave and recreateOption: IfRequired",
  },
  rejected: {
    cause: "now defines it in a way that cannot be applied or evaluated",
    fix: "correct the new definition; `fleetward check` says how",
  },
  abandoned: {
    cause: "gave it the deletion policy abandon, which keeps the rule in the cloud",
    fix: "first roll out the object without that annotation, then make this change",
  },
  paused: {
    cause: "paused it, or misspelt an annotation, so its deletion waits",
    fix: "first roll out the object with that annotation removed or corrected, then make this change",
  },
  retained: {
    cause: "gave it deletionPolicy: Retain, which keeps its Secret",
    fix: "first roll out deletionPolicy: Delete, then make this change; or delete the Secret from the clusters",
  },
  exempt: {
    cause: "marked it for Argo CD or Flux not to prune",
    fix: "first roll out the object without that mark, then make this change; or delete it from the clusters",
  },
} as const;

/** Why a leftover stays, and what would remove it. */
export function explain({ placed, why }: Leftover): { cause: string; fix: string } {
  const actor = placed.via ? `Policy ${placed.via.policy}` : placed.root;
  return { cause: `${actor} ${REASONS[why].cause}`, fix: REASONS[why].fix };
}

export function rollOut(place: Place): Rollout {
  const pairs = differingPairs({ base: place.base.objects, head: place.head.objects });
  const head = pairs.length > 0 ? headOf(place.head) : { pruning: new Map(), entries: new Map() };
  const fates = pairs.flatMap((pair) =>
    pair.base
      .filter(({ intent }) => intent === "applied")
      .map((placed) => ({ placed, fate: outlasting(placed, pair.head, fateOf(placed, pair, head)) })),
  );
  const leftovers = fates.flatMap(({ fate }) => (typeof fate === "object" ? fate : []));
  return {
    ...place,
    pairs,
    leftovers,
    stale: new Set(leftovers.map(({ placed }) => placed)),
    pruned: fates.filter(({ fate }) => fate === "pruned").map(({ placed }) => placed),
    live: [...leftovers.map(({ placed }) => placed), ...place.head.objects],
  };
}

interface Head {
  /** The `pruneObjectBehavior` in force, for each ConfigurationPolicy. */
  readonly pruning: ReadonlyMap<string, string>;
  /** The entries of `object-templates`, by `entryKey`. */
  readonly entries: ReadonlyMap<string, ValueMap>;
}

const templateKey = ({ via }: Placed): string => `${via?.policy}\n${via?.template}`;

function entryKey(policy: string | undefined, object: Value | undefined): string {
  return [policy, stringAt(object, "kind"), stringAt(object, "metadata", "name")].join("\n");
}

function headOf({ objects, deliveries }: Destination): Head {
  const pruning = new Map<string, string>();
  for (const placed of objects) {
    const { via } = placed;
    if (via)
      pruning.set(
        templateKey(placed),
        via.remediationAction === "enforce" ? via.pruneObjectBehavior : "None",
      );
  }
  const bare = objects.filter(({ object }) => ocmKindOf(object) === "ConfigurationPolicy");
  const policies = [
    ...deliveries.map(({ policy }) => policy),
    ...bare.map((placed) => ({ ...placed, name: placed.via?.policy ?? identityOf(placed.object).name })),
  ];
  const entries = policies.flatMap((policy) =>
    contentsOf(policy).flatMap((template) =>
      template.entries.map(({ object }) => [entryKey(policy.name, object.objectDefinition), object] as const),
    ),
  );
  return { pruning, entries: new Map(entries) };
}

/** `replaced`: nothing of it outlives what the head says. */
type Fate = Leftover | "pruned" | "replaced";

/** An object's own settings may keep it, or what it made, whoever removes it. */
function outlasting(old: Placed, now: readonly Placed[], fate: Fate): Fate {
  const applied = now.filter(({ intent }) => intent === "applied");
  const { object } = old;
  if (isPassSecret(object) && readOptions(object).retains) return keptSecret(old, applied, fate);
  if (typeof fate === "object" || applied.length > 0) return fate;
  const why = isComputeFirewall(object) && whyRuleStays(object);
  if (why) return { placed: old, why };
  return !old.via && !now.some(deletes) && isExempt(object) ? { placed: old, why: "exempt" } : fate;
}

function whyRuleStays(object: ValueMap): Leftover["why"] | undefined {
  const { abandons, mistake } = deletionPolicy(object);
  if (abandons) return "abandoned";
  return isPaused(object) || mistake ? "paused" : undefined;
}

function keptSecret(old: Placed, applied: readonly Placed[], fate: Fate): Fate {
  const staysWhole = typeof fate === "object" && fate.why !== "merged";
  if (staysWhole || applied.some((placed) => targetOf(placed) === targetOf(old))) return fate;
  return { placed: applied.length > 0 ? asItWas(old) : old, why: "retained" };
}

function targetOf({ object }: Placed): string {
  const { namespace, secret } = readPassSecret(object);
  return `${secret.namespace || namespace}/${secret.name}`;
}

function isExempt(object: ValueMap): boolean {
  const mark = (key: string): string | undefined =>
    stringAt(object, "metadata", "annotations", key) ?? stringAt(object, "metadata", "labels", key);
  return (
    /\bPrune=false\b/.test(mark("argocd.argoproj.io/sync-options") ?? "") ||
    mark("kustomize.toolkit.fluxcd.io/prune") === "disabled"
  );
}

/** Under another name it stands beside its successor, whose effects must be reported too. */
function asItWas(old: Placed): Placed {
  const name = `${identityOf(old.object).name} (as it was)`;
  return { ...old, object: withField(old.object, ["metadata", "name"], name) };
}

function fateOf(old: Placed, { base, head: now }: Pair, head: Head): Fate {
  const applied = now.filter(({ intent }) => intent === "applied");
  if (applied.some(({ object }) => sameValue(object, old.object))) return "replaced";
  if (applied.length > 0 && applied.every(isRefused)) return { placed: old, why: "rejected" };
  // A source that is sent directly is taken to be synced with pruning. A whole template goes with its policy.
  if (!old.via || old.via.origin === old.origin) return "replaced";
  const isListed = now.some((placed) => templateKey(placed) === templateKey(old));
  const isPruned = !isListed && prunes(old, base, head);
  if (applied.length > 0) return isPruned ? "replaced" : updated(old, applied, head);
  if (now.some(deletes)) return "replaced";
  return isPruned ? "pruned" : { placed: old, why: isListed ? "informed" : "unpruned" };
}

function deletes({ intent, via }: Placed): boolean {
  return intent === "forbidden" && via?.remediationAction === "enforce";
}

function isRefused(placed: Placed): boolean {
  if (isComputeFirewall(placed.object)) return !isFragment(placed) && !readDeclared([placed], [])[0]?.rule;
  return storedName(placed) !== undefined && !admit(placed).counts;
}

const SHIPPED = new Set((bootstrap.items as readonly unknown[] as readonly ValueMap[]).map(objectKey));
const SHIPPED_NAMESPACES = /^\nNamespace\n\n(default|kube-(system|public|node-lease))$/;

/** A policy that leaves never learns of a new setting: the one that counts is that of the base. */
function prunes(old: Placed, statements: readonly Placed[], { pruning }: Head): boolean {
  const setting = pruning.get(templateKey(old)) ?? old.via?.pruneObjectBehavior;
  const wasThere = SHIPPED.has(objectKey(old.object)) || SHIPPED_NAMESPACES.test(objectKey(old.object));
  // Of several that apply an object, any may have created it.
  const mayBeOthers = statements.some(
    (other) =>
      other.intent === "applied" && templateKey(other) !== templateKey(old) && !isLeaving(other, pruning),
  );
  return setting === "DeleteAll" || (setting === "DeleteIfCreated" && !wasThere && !mayBeOthers);
}

function isLeaving(placed: Placed, pruning: Head["pruning"]): boolean {
  return (
    placed.via !== undefined && placed.via.pruneObjectBehavior !== "None" && !pruning.has(templateKey(placed))
  );
}

function updated(old: Placed, applied: readonly Placed[], { entries }: Head): Leftover | "replaced" {
  const whole = applied.find((placed) => !isFragment(placed));
  if (whole && !whole.via) return "replaced";
  const { object, via } = whole ?? (applied[0] as Placed);
  const entry = entries.get(entryKey(via?.policy, object));
  const roleOf = ({ roleRef }: ValueMap): string => entryKey(stringAt(roleRef, "name"), roleRef);
  if (
    storedName(old) &&
    object.roleRef &&
    roleOf(object) !== roleOf(old.object) &&
    !(whole && recreates(entry))
  )
    return { placed: asItWas(old), why: "immutable" };
  if (whole) return keptLabels(old, whole, entry);
  const rest = applied.reduce<Value>((held, placed) => overwritten(held, placed.object), old.object);
  return { placed: { ...old, via, object: rest as ValueMap }, why: "merged" };
}

function recreates(entry: ValueMap | undefined): boolean {
  return entry?.recreateOption === "IfRequired" || entry?.recreateOption === "Always";
}

/** Labels matter here because they aggregate a ClusterRole into others. */
function keptLabels(old: Placed, whole: Placed, entry: ValueMap | undefined): Leftover | "replaced" {
  const [before, after] = [old, whole].map(({ object }) => valueAt(object, "metadata", "labels"));
  const onlyAdds =
    after === undefined || stringAt(entry, "metadataComplianceType")?.toLowerCase() === "musthave";
  if (!before || !onlyAdds) return "replaced";
  const object = withField(whole.object, ["metadata", "labels"], overwritten(before, after));
  return { placed: { ...whole, object }, why: "labelled" };
}

/** What is held, with the values that `musthave` replaces in it. List items pair by `name` alone. */
function overwritten(held: Value, wanted: Value | undefined): Value {
  if (wanted === undefined) return held;
  if (isMap(held) && isMap(wanted))
    return Object.fromEntries(
      Object.entries(held).map(([key, item]) => [key, overwritten(item, childOf(wanted, key))]),
    );
  if (!isList(held) || !isList(wanted)) return wanted ?? held;
  const isNew = (item: Value): boolean => !held.some((other) => sameValue(other, item));
  const edited = new Map(
    wanted
      .filter((item) => stringAt(item, "name") && isNew(item))
      .map((item) => [stringAt(item, "name"), item]),
  );
  return held.map((item) =>
    wanted.some((other) => sameValue(other, item))
      ? item
      : overwritten(item, edited.get(stringAt(item, "name"))),
  );
}
