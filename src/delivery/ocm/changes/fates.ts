// What becomes of a policy's objects. A policy takes away only what its settings tell it to.
import { overwritten } from "../../../apis/ocm/comparison/enforce.ts";
import { carrierOf, deliveriesAt } from "../../../apis/ocm/delivered.ts";
import { ocmKindOf } from "../../../apis/ocm/kinds.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { storedName } from "../../../apis/rbac/admit.ts";
import { identityOf, objectKey } from "../../../core/identity.ts";
import { mapAt, stringAt, valueAt, withField, type Value, type ValueMap } from "../../../core/value.ts";
import type { Pair } from "../../../model/diff/pairs.ts";
import { asItWas, type Fate, type Leftover, type Retention } from "../../../model/diff/rollout.ts";
import type { Destination } from "../../../model/fleet.ts";
import { isFragment, type Placed } from "../../../model/placed.ts";

import bootstrap from "../../../apis/rbac/bootstrap.generated.json" with { type: "json" };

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
    keeps: "dropped fields",
  },
  labelled: {
    cause: "does not enforce the absence of its labels",
    fix: "write out metadata.labels, even as {}, with metadataComplianceType: mustonlyhave",
    keeps: "labels",
  },
  immutable: {
    cause: "cannot change its roleRef",
    fix: "set complianceType: mustonlyhave and recreateOption: IfRequired",
  },
} as const satisfies Record<string, Retention>;

/** Whether an object stays because its policy no longer acts on it. */
export function isLeftInPlace({ why }: Leftover): boolean {
  return why === REASONS.unpruned || why === REASONS.informed;
}

export function fatesAt(destination: Destination): (old: Placed, pair: Pair) => Fate {
  const head = headOf(destination);
  return (old, pair) => fateOf(old, pair, head);
}

interface Head {
  /** The `pruneObjectBehavior` in force, for each ConfigurationPolicy. */
  readonly pruning: ReadonlyMap<string, string>;
  /** The entries of `object-templates`, by `entryKey`. */
  readonly entries: ReadonlyMap<string, ValueMap>;
}

const templateKey = (placed: Placed): string => `${placed.via?.name}\n${carrierOf(placed)?.template}`;

function entryKey(policy: string | undefined, object: Value | undefined): string {
  return [policy, stringAt(object, "kind"), stringAt(object, "metadata", "name")].join("\n");
}

function headOf(head: Destination): Head {
  const { objects } = head;
  const pruning = new Map<string, string>();
  for (const placed of objects) {
    const via = carrierOf(placed);
    if (via)
      pruning.set(
        templateKey(placed),
        via.remediationAction === "enforce" ? via.pruneObjectBehavior : "None",
      );
  }
  const bare = objects.filter(({ object }) => ocmKindOf(object) === "ConfigurationPolicy");
  const policies = [
    ...deliveriesAt(head).map(({ policy }) => policy),
    ...bare.map((placed) => ({ ...placed, name: carrierOf(placed)?.name ?? identityOf(placed.object).name })),
  ];
  const entries = policies.flatMap((policy) =>
    contentsOf(policy).flatMap((template) =>
      template.entries.map(({ object }) => [entryKey(policy.name, object.objectDefinition), object] as const),
    ),
  );
  return { pruning, entries: new Map(entries) };
}

function fateOf(old: Placed, { base, head: now }: Pair, head: Head): Fate {
  const applied = now.filter(({ intent }) => intent === "applied");
  // A whole template goes with its policy.
  if (carrierOf(old)?.origin === old.origin) return "replaced";
  const isListed = now.some((placed) => templateKey(placed) === templateKey(old));
  const isPruned = !isListed && prunes(old, base, head);
  if (applied.length > 0) return isPruned ? "replaced" : updated(old, applied, head);
  if (now.some(({ via }) => via?.deletes)) return "replaced";
  return isPruned ? "pruned" : { placed: old, why: isListed ? REASONS.informed : REASONS.unpruned };
}

const SHIPPED = new Set((bootstrap.items as readonly unknown[] as readonly ValueMap[]).map(objectKey));
const SHIPPED_NAMESPACES = /^\nNamespace\n\n(default|kube-(system|public|node-lease))$/;

/** A policy that leaves never learns of a new setting: the one that counts is that of the base. */
function prunes(old: Placed, statements: readonly Placed[], { pruning }: Head): boolean {
  const setting = pruning.get(templateKey(old)) ?? carrierOf(old)?.pruneObjectBehavior;
  const wasThere = SHIPPED.has(objectKey(old.object)) || SHIPPED_NAMESPACES.test(objectKey(old.object));
  // Of several that apply an object, any may have created it.
  const mayBeOthers = statements.some(
    (other) =>
      other.intent === "applied" && templateKey(other) !== templateKey(old) && !isLeaving(other, pruning),
  );
  return setting === "DeleteAll" || (setting === "DeleteIfCreated" && !wasThere && !mayBeOthers);
}

function isLeaving(placed: Placed, pruning: Head["pruning"]): boolean {
  return (carrierOf(placed)?.pruneObjectBehavior ?? "None") !== "None" && !pruning.has(templateKey(placed));
}

function updated(old: Placed, applied: readonly Placed[], { entries }: Head): Leftover | "replaced" {
  const whole = applied.find((placed) => !isFragment(placed));
  if (whole && !carrierOf(whole)) return "replaced";
  const { object, via } = whole ?? (applied[0] as Placed);
  const entry = entries.get(entryKey(via?.name, object));
  const roleOf = ({ roleRef }: ValueMap): string => entryKey(stringAt(roleRef, "name"), roleRef);
  if (
    storedName(old) &&
    object.roleRef &&
    roleOf(object) !== roleOf(old.object) &&
    !(whole && recreates(entry))
  )
    return { placed: asItWas(old), why: REASONS.immutable };
  if (whole) return keptLabels(old, whole, entry);
  const rest = applied.reduce((held, placed) => overwritten(held, placed.object), old.object);
  return { placed: { ...old, via, object: rest }, why: REASONS.merged };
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
  const object = withField(whole.object, ["metadata", "labels"], overwritten(mapAt(before), mapAt(after)));
  return { placed: { ...whole, object }, why: REASONS.labelled };
}
