// Rules that can be deleted without changing any verdict.
import { DIRECTIONS, type FirewallRule } from "../model.ts";
import { meeting } from "./box-list.ts";
import { isBoxCovered, sharedBox } from "./boxes.ts";
import { endsOf, jointEnds, piecesAt, planeOf, rankOf, type Plane, type RulePiece } from "./plane.ts";

export interface DeadRule {
  readonly rule: FirewallRule;
  /** `shadowed` never decides a packet. `redundant` does, but other rules would decide the same. */
  readonly kind: "shadowed" | "redundant";
  /** The rules that together do its work. Undefined stands for the implied rule. */
  readonly by: readonly (FirewallRule | undefined)[];
}

type Placement = readonly [Plane, RulePiece];
type Removed = ReadonlySet<FirewallRule | undefined>;

/** Found in sequence, each with the earlier ones removed, so that all of them can be deleted together. */
export function deadRules(rules: readonly FirewallRule[]): DeadRule[] {
  const placements = placementsOf(rules);
  // Of two equal rules, the later one goes.
  const candidates = rules
    .filter((rule) => placements.has(rule))
    .toReversed()
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  const removed = new Set<FirewallRule | undefined>();
  const found: DeadRule[] = [];
  const own = (rule: FirewallRule): readonly Placement[] => placements.get(rule) ?? [];
  for (const rule of candidates) {
    const by = cover(own(rule), removed, rankOf(rule));
    if (!by) continue;
    found.push({ rule, kind: "shadowed", by });
    removed.add(rule);
  }
  // A rule may be needed only against one that goes later, and is then looked at again.
  const neededAgainst = new Map<FirewallRule, RulePiece>();
  const isOpen = (rule: FirewallRule): boolean => {
    const opposite = neededAgainst.get(rule);
    return !removed.has(rule) && (!opposite || removed.has(opposite.rule));
  };
  for (let open = candidates.filter(isOpen); open.length > 0; open = candidates.filter(isOpen)) {
    for (const rule of open) {
      const opposite = overruled(own(rule), removed);
      if (opposite) neededAgainst.set(rule, opposite);
      else {
        found.push({ rule, kind: "redundant", by: cover(own(rule), removed, Infinity) ?? [] });
        removed.add(rule);
      }
    }
  }
  return found;
}

function placementsOf(rules: readonly FirewallRule[]): Map<FirewallRule, Placement[]> {
  const placements = new Map<FirewallRule, Placement[]>();
  const add = (plane: Plane, isJudged: (rule: FirewallRule) => boolean = () => true): void => {
    for (const piece of plane.pieces) {
      const { rule } = piece;
      if (rule && isJudged(rule) && !placements.get(rule)?.push([plane, piece]))
        placements.set(rule, [[plane, piece]]);
    }
  };
  for (const direction of DIRECTIONS) {
    add(planeOf(rules, direction, 4));
    add(planeOf(rules, direction, 6));
  }
  // An IPv6 rule must be dead whether or not the rules without ranges match IPv6.
  if (rules.some(({ mayMatchIpv6 }) => mayMatchIpv6))
    add(planeOf(rules, "INGRESS", 6, true), ({ mayMatchIpv6 }) => !mayMatchIpv6);
  return placements;
}

/** Beyond this many, finding which of them could be spared costs more than it tells. */
const MOST_TO_THIN = 24;

/** Other rules, up to a rank, that together match all that a rule does; undefined if there are none. */
function cover(
  placements: readonly Placement[],
  removed: Removed,
  lastRank: number,
): (FirewallRule | undefined)[] | undefined {
  const used = new Set<RulePiece>();
  const rivals = new Map<RulePiece, RulePiece[]>();
  for (const [plane, piece] of placements) {
    const others = piecesAt(plane, endsOf(piece), piece.box, lastRank).filter(
      ({ rule, rank, allows }) =>
        rule !== piece.rule && !removed.has(rule) && (rank <= piece.rank || allows === piece.allows),
    );
    if (!isBoxCovered(piece.box, others, used)) return undefined;
    rivals.set(piece, others);
  }
  const needed = new Set([...used].toSorted((a, b) => a.rank - b.rank).map(({ rule }) => rule));
  for (const spare of needed.size <= MOST_TO_THIN ? [...needed] : []) {
    const rest = (others: RulePiece[]): RulePiece[] =>
      others.filter(({ rule }) => rule !== spare && needed.has(rule));
    if ([...rivals].every(([piece, others]) => isBoxCovered(piece.box, rest(others)))) needed.delete(spare);
  }
  return [...needed];
}

function overruled(placements: readonly Placement[], removed: Removed): RulePiece | undefined {
  for (const placement of placements) {
    const opposite = overruledBy(placement, removed);
    if (opposite) return opposite;
  }
  return undefined;
}

/** A piece of the other action that would decide some packet, were it not for this one's rule. */
function overruledBy([plane, piece]: Placement, removed: Removed): RulePiece | undefined {
  for (const opposite of weakerOpposites(plane, piece)) {
    const ends = jointEnds(piece, opposite);
    if (!ends || removed.has(opposite.rule)) continue;
    const box = sharedBox(piece.box, opposite.box);
    const stronger = piecesAt(plane, ends, box, opposite.rank - 1).filter(
      ({ rule, rank, allows }) =>
        rule !== piece.rule && !removed.has(rule) && (rank < piece.rank || allows === piece.allows),
    );
    if (!isBoxCovered(box, stronger)) return opposite;
  }
  return undefined;
}

function* weakerOpposites({ pieces, all }: Plane, piece: RulePiece): Iterable<RulePiece> {
  const isOpposite = ({ allows, order }: RulePiece): boolean =>
    allows !== piece.allows && order > piece.order;
  // The implied rule is the likeliest to settle it, and needs no search.
  yield* pieces.slice(-1).filter(isOpposite);
  yield* meeting(all, piece.box, (other) => other.rule !== undefined && isOpposite(other));
}
