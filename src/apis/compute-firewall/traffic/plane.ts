// Rules of one direction and address family never meet any others, so each such plane is analysed alone.
//
// Labels only ever make more rules match. So whatever a packet shows, it still shows after its instances lose
// every label but those that its deciding rules need, and trying one label for each of those rules is exact.
import { EVERY_ADDRESS, type Family } from "../../../core/addresses.ts";
import { ACCOUNT_PREFIX, type Direction, type Label } from "../../../model/traffic.ts";
import type { FirewallRule } from "../model.ts";
import { EVERY_SERVICE } from "../services.ts";
import { boxListOf, meeting, type BoxList } from "./box-list.ts";
import { boxesMeet, isEmptyBox, type Box } from "./boxes.ts";

/** One way of matching a rule: at most one label at each end, and a box. */
export interface RulePiece {
  /** Undefined for the implied rule. */
  readonly rule: FirewallRule | undefined;
  readonly allows: boolean;
  /** Lower wins. Rules of one priority and action share a rank. */
  readonly rank: number;
  /** Its place in the plane, which also breaks ties. */
  readonly order: number;
  readonly target: Label | undefined;
  readonly sender: Label | undefined;
  readonly box: Box;
}

export interface Plane {
  readonly direction: Direction;
  readonly family: Family;
  /** Strongest first, and the implied rule last. */
  readonly pieces: readonly RulePiece[];
  readonly all: BoxList<RulePiece>;
  readonly byTarget: ReadonlyMap<Label | undefined, BoxList<RulePiece>>;
}

/** All the labels of the instance that the rules act on, and of the one that sends to it. */
export interface Ends {
  readonly targets: readonly Label[];
  readonly senders: readonly Label[];
}

export function rankOf({ priority, allows }: FirewallRule): number {
  return priority * 2 + Number(allows);
}

/** `withDoubtful` takes the rules that may match IPv6 to do so. */
export function planeOf(
  rules: readonly FirewallRule[],
  direction: Direction,
  family: Family,
  withDoubtful = false,
): Plane {
  const pieces: RulePiece[] = [];
  const everywhere = EVERY_ADDRESS[family];
  const active = rules.filter((rule) => !rule.disabled && rule.direction === direction);
  for (const rule of active.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const destinations = withDoubtful && rule.mayMatchIpv6 ? everywhere : rule.destinations[family];
    for (const sender of [undefined, ...rule.senders]) {
      const box: Box = [sender ? everywhere : rule.sources[family], destinations, rule.services];
      if (isEmptyBox(box)) continue;
      for (const target of rule.targets.length > 0 ? rule.targets : [undefined])
        pieces.push({
          rule,
          allows: rule.allows,
          rank: rankOf(rule),
          order: pieces.length,
          target,
          sender,
          box,
        });
    }
  }
  pieces.push({
    rule: undefined,
    allows: direction === "EGRESS",
    rank: 2 ** 20,
    order: pieces.length,
    target: undefined,
    sender: undefined,
    box: [everywhere, everywhere, EVERY_SERVICE],
  });
  return { direction, family, pieces, all: boxListOf(pieces), byTarget: indexByTarget(pieces) };
}

function indexByTarget(pieces: readonly RulePiece[]): Plane["byTarget"] {
  const byTarget = new Map<Label | undefined, RulePiece[]>();
  for (const piece of pieces)
    if (!byTarget.get(piece.target)?.push(piece)) byTarget.set(piece.target, [piece]);
  return new Map([...byTarget].map(([target, own]) => [target, boxListOf(own)]));
}

/** The pieces, up to a rank, that match some of a box between instances with exactly these labels. */
export function piecesAt(
  plane: Plane,
  { targets, senders }: Ends,
  box: Box,
  lastRank = Infinity,
): RulePiece[] {
  const isWanted = ({ rank, sender }: RulePiece): boolean =>
    rank <= lastRank && (sender === undefined || senders.includes(sender));
  let found: RulePiece[] = [];
  for (const target of [undefined, ...targets]) {
    const list = plane.byTarget.get(target);
    if (list) found = found.concat(meeting(list, box, isWanted));
  }
  return found.sort((a, b) => a.order - b.order);
}

/** The fewest labels with which a piece matches. */
export function endsOf({ target, sender }: RulePiece): Ends {
  return { targets: target ? [target] : [], senders: sender ? [sender] : [] };
}

/** The fewest labels with which two pieces both match; undefined if no packet can match both. */
export function jointEnds(a: RulePiece, b: RulePiece): Ends | undefined {
  if (!boxesMeet(a.box, b.box)) return undefined;
  const [targets, senders] = [both(a.target, b.target), both(a.sender, b.sender)];
  return targets && senders && { targets, senders };
}

function both(a: Label | undefined, b: Label | undefined): Label[] | undefined {
  if (a === undefined || a === b) return b === undefined ? [] : [b];
  if (b === undefined) return [a];
  return a.startsWith(ACCOUNT_PREFIX) && b.startsWith(ACCOUNT_PREFIX) ? undefined : [a, b];
}
