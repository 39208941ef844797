import { FAMILIES } from "../../../core/addresses.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Flow } from "../../../model/traffic.ts";
import { DIRECTIONS, trafficKey, type FirewallRule } from "../model.ts";
import { isInternetWide, sensitiveAmong } from "../sensitive.ts";
import { remainder, sharedBox, type Box } from "./boxes.ts";
import { flowOf } from "./flow.ts";
import { jointEnds, piecesAt, planeOf, type Ends, type Plane, type RulePiece } from "./plane.ts";

export interface TrafficChange extends Flow {
  readonly effect: "opened" | "closed";
  /** The deciding rule on each side. Undefined is the implied rule. */
  readonly before: FirewallRule | undefined;
  readonly after: FirewallRule | undefined;
  /** The one of those two that was added, edited or removed: where to point. */
  readonly cause: FirewallRule;
  /** The far end takes in a broad part of the internet. */
  readonly isInternet: boolean;
  /** Such as `SSH` and `PostgreSQL`. */
  readonly sensitive: readonly string[];
}

export interface TrafficChanges {
  readonly changes: readonly TrafficChange[];
  /** More changes than `LIMITS.trafficFlows` exist of some effect, direction and family. */
  readonly isTruncated: boolean;
}

interface Side {
  readonly plane: Plane;
  /** Whether the other side has no rule like this piece's. */
  readonly isOwn: (piece: RulePiece) => boolean;
}

/** The packets whose verdict differs between two rule sets. There are none only if every verdict is the same. */
export function verdictChanges(
  before: readonly FirewallRule[],
  after: readonly FirewallRule[],
): TrafficChanges {
  const [isRemoved, isAdded] = [missingFrom(after, before), missingFrom(before, after)];
  const changes: TrafficChange[] = [];
  let isTruncated = false;
  for (const direction of DIRECTIONS) {
    for (const family of FAMILIES) {
      const old = { plane: planeOf(before, direction, family), isOwn: isRemoved };
      const next = { plane: planeOf(after, direction, family), isOwn: isAdded };
      for (const opens of [true, false]) {
        const found = firstOf(flips(old, next, opens), LIMITS.trafficFlows + 1);
        isTruncated ||= found.length > LIMITS.trafficFlows;
        changes.push(...found.slice(0, LIMITS.trafficFlows));
      }
    }
  }
  return { changes, isTruncated };
}

/** The packets that one rule matches only after an edit, and only before it. */
export function matchChanges(before: FirewallRule, after: FirewallRule): { gains: Flow[]; losses: Flow[] } {
  // Alone against the implied rule of the other action, a rule changes exactly the packets that it matches.
  const allows = after.direction === "INGRESS";
  const { changes } = verdictChanges([{ ...before, allows }], [{ ...after, allows }]);
  return { gains: changes.filter((each) => each.after), losses: changes.filter((each) => !each.after) };
}

export function firstOf<T>(items: Iterable<T>, most: number): T[] {
  const first: T[] = [];
  for (const item of items) if (first.push(item) === most) break;
  return first;
}

function missingFrom(others: readonly FirewallRule[], rules: readonly FirewallRule[]): Side["isOwn"] {
  const keys = new Set(others.map(trafficKey));
  const own = new Set(rules.filter((rule) => !keys.has(trafficKey(rule))));
  return ({ rule }) => rule !== undefined && own.has(rule);
}

function* flips(old: Side, next: Side, opens: boolean): Iterable<TrafficChange> {
  const earlier = old.plane.pieces.filter(({ allows }) => allows !== opens);
  // Two rules that are on both sides keep their order, so one of the deciding rules must have changed.
  const removed = earlier.filter(old.isOwn);
  for (const now of next.plane.pieces.filter(({ allows }) => allows === opens)) {
    const isAdded = next.isOwn(now);
    for (const then of isAdded ? earlier : removed) {
      const ends = jointEnds(now, then);
      if (!ends) continue;
      const shared = sharedBox(now.box, then.box);
      const stronger = [...ahead(next.plane, now, ends, shared), ...ahead(old.plane, then, ends, shared)];
      for (const box of remainder(shared, stronger)) {
        yield {
          effect: opens ? "opened" : "closed",
          ...weighed(next.plane, ends, box),
          before: then.rule,
          after: now.rule,
          cause: (isAdded ? now.rule : then.rule) as FirewallRule,
        };
      }
    }
  }
}

function ahead(plane: Plane, piece: RulePiece, ends: Ends, box: Box): RulePiece[] {
  return piecesAt(plane, ends, box, piece.rank).filter(({ order }) => order < piece.order);
}

function weighed(plane: Plane, ends: Ends, box: Box): Flow & Pick<TrafficChange, "isInternet" | "sensitive"> {
  const far = plane.direction === "INGRESS" ? box[0] : box[1];
  return {
    ...flowOf(plane, ends, box),
    isInternet: ends.senders.length === 0 && isInternetWide(far, plane.family),
    sensitive: sensitiveAmong(box[2]),
  };
}
