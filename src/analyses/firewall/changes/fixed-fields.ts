// A firewall's controller refuses some edits, and never deletes a rule to make it again.
import { readDeclared, type DeclaredRule } from "../../../apis/compute-firewall/declared.ts";
import {
  ACTUATION_MODE,
  annotationFlaws,
  isPaused,
} from "../../../apis/compute-firewall/manage/annotations.ts";
import { harmsOfOmission } from "../../../apis/compute-firewall/manage/omissions.ts";
import type { FirewallRule } from "../../../apis/compute-firewall/model.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import { matchChanges } from "../../../apis/compute-firewall/traffic/changes.ts";
import { describeObject, identityOf, objectId } from "../../../core/identity.ts";
import { mapAt } from "../../../core/value.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { both, type Both, type SidePosition } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";

/** The traffic area tells what the new definition means. This says that it does not come into force. */
export function refusedFirewallEdits(place: DestinationDiff): RawChange[] {
  return place.pairs.flatMap((pair): RawChange[] => {
    const { base, head } = both((side) =>
      pair[side].find(({ intent, object }) => intent === "applied" && isComputeFirewall(object)),
    );
    const refusal = base && head && refusalOf({ base, head });
    if (!refusal) return [];
    return [
      {
        area: "object",
        effect: "retained",
        severity: "high",
        subject: objectId(identityOf(head.object)),
        message: `${describeObject(head.object)} stays in force as it was: ${refusal.cause}`,
        at: place.causeOf("head", [{ source: head, path: ["spec"] }]) as SidePosition,
        hint: refusal.hint,
      },
    ];
  });
}

interface Refusal {
  readonly cause: string;
  readonly hint: string;
}

function refusalOf({ base, head }: Both<Placed>): Refusal | undefined {
  const [old, now] = readDeclared([base, head], []);
  if (!old?.rule || !now?.rule) return undefined;
  const field = fixedFieldOf(old, now);
  if (field) {
    const hint =
      "give the object and its rule a new name, so that the old rule is deleted and a new one made";
    return { cause: `a rule's ${field} cannot change`, hint };
  }
  // An opening that does not happen misleads nobody.
  if (!closesAnything(old.rule, now.rule)) return undefined;
  if (isPaused(head.object))
    return { cause: "it is paused", hint: `remove the annotation ${ACTUATION_MODE}` };
  const [flaw] = annotationFlaws(head.object);
  if (flaw) return { cause: flaw.message, hint: flaw.hint };
  // Under a policy, what becomes of an omitted field depends on the compliance type.
  const harms = head.via
    ? []
    : harmsOfOmission(mapAt(head.object, "spec"), mapAt(base.object, "spec"), false);
  const cause = `it omits ${harms.flatMap(({ fields }) => fields.map(({ name }) => name)).join(", ")}, which holds back the whole edit`;
  const hint = "write the field out, even as [] or enableLogging: false";
  return harms.length > 0 ? { cause, hint } : undefined;
}

function closesAnything(before: FirewallRule, after: FirewallRule): boolean {
  const { gains, losses } = matchChanges(before, after);
  const isStronger = after.priority < before.priority;
  const isWeaker = after.priority > before.priority;
  return after.allows ? losses.length > 0 || isWeaker : gains.length > 0 || isStronger;
}

function fixedFieldOf(old: DeclaredRule, now: DeclaredRule): string | undefined {
  // A reference to another object may stand for any network.
  if (old.isAnchored && now.isAnchored && old.network !== now.network) return "network";
  if (old.rule?.allows !== now.rule?.allows) return "choice of allow or deny";
  return (["name", "direction"] as const).find((key) => old.rule?.[key] !== now.rule?.[key]);
}
