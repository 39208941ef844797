// A firewall's controller refuses some edits, and never deletes a rule to make it again.
import { readDeclared } from "../../../apis/compute-firewall/declared.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import { describeObject } from "../../../core/identity.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import { subjectOf } from "../../../model/diff/fields.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { both, type Both, type SidePosition } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";

/** The traffic area tells what the new definition means. This says that it does not come into force. */
export function refusedFirewallEdits(place: DestinationDiff): RawChange[] {
  return place.pairs.flatMap((pair): RawChange[] => {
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
        at: place.causeOf("head", [{ source: head, path: ["spec"] }]) as SidePosition,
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
