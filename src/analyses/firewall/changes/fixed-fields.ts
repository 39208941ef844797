// A firewall's controller refuses some edits, and never deletes a rule to make it again.
import { describeObject } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import { readDeclared } from "../../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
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
    const field = base && head && fixedFieldOf({ base, head });
    if (!field) return [];
    return [
      {
        area: "object",
        effect: "retained",
        severity: "high",
        subject: subjectOf(head.object),
        message: `${describeObject(head.object)} stays in force as it was: a rule's ${field} cannot change`,
        at: scene.causeOf("head", [{ source: head, path: ["spec"] }]) as Cause,
        hint: "give the object and its rule a new name, so that the old rule is deleted and a new one made",
        quotes: [base, head],
      },
    ];
  });
}

function fixedFieldOf({ base, head }: Both<Placed>): string | undefined {
  const [old, now] = readDeclared([base, head], []);
  if (!old?.rule || !now?.rule) return undefined;
  // A reference to another object may stand for any network.
  if (old.isAnchored && now.isAnchored && old.network !== now.network) return "network";
  if (old.rule.allows !== now.rule.allows) return "choice of allow or deny";
  return (["name", "direction"] as const).find((key) => old.rule?.[key] !== now.rule?.[key]);
}
