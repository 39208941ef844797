import type { FirewallRule, RuleSet } from "../../../apis/compute-firewall/model.ts";
import { boxesMeet, sharedBox, type Box } from "../../../apis/compute-firewall/traffic/boxes.ts";
import { deadRules, type DeadRule } from "../../../apis/compute-firewall/traffic/dead-rules.ts";
import { planeOf, type Plane, type RulePiece } from "../../../apis/compute-firewall/traffic/plane.ts";
import { FAMILIES, INTERNET } from "../../../core/addresses.ts";

/** An ingress allow that names some public address. */
export interface PublicOpening {
  readonly plane: Plane;
  readonly piece: RulePiece;
  readonly rule: FirewallRule;
  /** The part of it that comes from the internet. */
  readonly box: Box;
}

export interface NetworkView extends RuleSet {
  readonly dead: readonly DeadRule[];
  readonly openings: readonly PublicOpening[];
}

export function viewOf(set: RuleSet): NetworkView {
  const openings = FAMILIES.flatMap((family) => {
    const plane = planeOf([...set.rules, ...set.meant], "INGRESS", family);
    return plane.pieces.flatMap((piece) => {
      const { rule, allows, sender, box } = piece;
      const outside: Box = [INTERNET[family], box[1], box[2]];
      return rule && allows && !sender && boxesMeet(box, outside)
        ? { plane, piece, rule, box: sharedBox(box, outside) }
        : [];
    });
  });
  return { ...set, dead: deadRules(set.rules), openings };
}
