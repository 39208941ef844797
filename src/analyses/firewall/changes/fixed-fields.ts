// A firewall's controller refuses some edits, and never deletes a rule to make it again.
import { describeObject } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import { mapAt } from "../../../core/value.ts";
import { readDeclared, type Declared } from "../../../apis/compute-firewall/declared.ts";
import {
  ACTUATION_MODE,
  annotationFlaws,
  isPaused,
} from "../../../apis/compute-firewall/manage/annotations.ts";
import { harmsOfOmission } from "../../../apis/compute-firewall/manage/omissions.ts";
import type { FirewallRule } from "../../../apis/compute-firewall/model.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import { matchChanges } from "../../../apis/compute-firewall/traffic/changes.ts";
import type { Cause } from "../../../engine/diff/blame.ts";
import type { Draft } from "../../../engine/diff/draft.ts";
import { subjectOf } from "../../../engine/diff/fields.ts";
import type { Scene } from "../../../engine/diff/scene.ts";
import { both, type Both } from "../../../engine/diff/sides.ts";

/** The traffic area tells what the new definition means. This says that it does not come into force. */
export function refusedFirewallEdits(scene: Scene): Draft[] {
  return scene.pairs.flatMap((pair): Draft[] => {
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
        subject: subjectOf(head.object),
        message: `${describeObject(head.object)} stays in force as it was: ${refusal.cause}`,
        at: scene.causeOf("head", [{ source: head, path: ["spec"] }]) as Cause,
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

function fixedFieldOf(old: Declared, now: Declared): string | undefined {
  // A reference to another object may stand for any network.
  if (old.isAnchored && now.isAnchored && old.network !== now.network) return "network";
  if (old.rule?.allows !== now.rule?.allows) return "choice of allow or deny";
  return (["name", "direction"] as const).find((key) => old.rule?.[key] !== now.rule?.[key]);
}
