import { EVERY_ADDRESS, knownAddresses, type Family } from "../../../core/addresses.ts";
import { covers, type Intervals } from "../../../core/intervals.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { TrafficDecision, TrafficPart, TrafficVerdict } from "../../../model/results/reach.ts";
import type { Direction, Label } from "../../../model/traffic.ts";
import type { FirewallRule } from "../model.ts";
import { addressesAt, familiesOf, type Endpoint, type Question } from "../question.ts";
import { boxesMeet, remainder, sharedBox, type Box } from "./boxes.ts";
import { firstOf } from "./changes.ts";
import { flowOf, ruleReferenceTo, withAllLabels } from "./flow.ts";
import { piecesAt, planeOf, type Ends, type Plane, type RulePiece } from "./plane.ts";

export interface TrafficAnswer {
  readonly verdict: TrafficVerdict;
  readonly parts: readonly TrafficPart[];
  /** There are more than `LIMITS.trafficFlows` allowed or denied parts. The verdict is still exact. */
  readonly isTruncated: boolean;
}

export type Planes = (direction: Direction, family: Family, withDoubtful: boolean) => Plane;

/** Builds each plane when it is first asked for, and keeps it for further questions. */
export function planesOf(rules: readonly FirewallRule[]): Planes {
  const made = new Map<string, Plane>();
  return (...which) => {
    const plane = made.get(which.join()) ?? planeOf(rules, ...which);
    made.set(which.join(), plane);
    return plane;
  };
}

/** Google lets every instance reach its metadata server, whatever the rules say. */
const METADATA_SERVER = knownAddresses("169.254.169.254")[4];

export function isToMetadataServer({ to }: Question): boolean {
  const { addresses } = to;
  return addresses !== undefined && addresses[6].length === 0 && covers(METADATA_SERVER, addresses[4]);
}

export function reach(planes: Planes, question: Question): TrafficAnswer {
  if (isToMetadataServer(question) && question.directions.includes("EGRESS"))
    return { verdict: "allowed", parts: [], isTruncated: false };
  const found = reading(planes, question, false);
  const isDoubtful = question.from.labels.length > 0 && familiesOf(question).includes(6);
  return isDoubtful && reading(planes, question, true).verdict !== found.verdict
    ? { ...found, verdict: "unknown" }
    : found;
}

function reading(planes: Planes, question: Question, withDoubtful: boolean): TrafficAnswer {
  const { from, to, services, directions } = question;
  function* partsThat(allowed: boolean): Iterable<TrafficPart> {
    for (const family of familiesOf(question)) {
      const legs = directions.map((direction) =>
        legOf(planes(direction, family, withDoubtful), from, to.labels),
      );
      const last = legs.at(-1) as Leg;
      for (const { box, decisions } of through(
        legs,
        [addressesAt(from, family), addressesAt(to, family), services],
        allowed,
      ))
        yield {
          allowed,
          ...withAllLabels(flowOf(last.plane, last.ends, box), from.labels, to.labels),
          decisions,
        };
    }
  }
  const [passing = [], stopped = []] = [true, false].map((allowed) =>
    firstOf(partsThat(allowed), LIMITS.trafficFlows + 1),
  );
  return {
    verdict: passing.length === 0 ? "denied" : stopped.length === 0 ? "allowed" : "partly",
    parts: [passing, stopped].flatMap((parts) => parts.slice(0, LIMITS.trafficFlows)),
    isTruncated: Math.max(passing.length, stopped.length) > LIMITS.trafficFlows,
  };
}

interface Leg {
  readonly plane: Plane;
  readonly ends: Ends;
}

function legOf(plane: Plane, from: Endpoint, receiver: readonly Label[]): Leg {
  const ends =
    plane.direction === "INGRESS"
      ? { targets: receiver, senders: from.labels }
      : { targets: from.labels, senders: [] };
  return { plane, ends };
}

interface Decided {
  readonly box: Box;
  readonly decisions: readonly TrafficDecision[];
}

/** The parts of a box that pass every leg, or else those that are stopped at one. */
function* through([leg, ...rest]: readonly Leg[], whole: Box, passes: boolean): Iterable<Decided> {
  if (!leg) return;
  const pieces = piecesAt(leg.plane, leg.ends, whole);
  for (const [index, piece] of pieces.entries()) {
    const goesOn = piece.allows && rest.length > 0;
    if (!goesOn && piece.allows !== passes) continue;
    for (const box of remainder(sharedBox(whole, piece.box), pieces.slice(0, index))) {
      const decision = decisionOf(
        leg.plane,
        pieces.filter((other) => other.rank === piece.rank && holds(other.box, box)),
      );
      if (!goesOn) yield { box, decisions: [decision] };
      else yield* after(decision, through(rest, box, passes));
    }
  }
}

function* after(decision: TrafficDecision, parts: Iterable<Decided>): Iterable<Decided> {
  for (const { box, decisions } of parts) yield { box, decisions: [decision, ...decisions] };
}

function holds(outer: Box, inner: Box): boolean {
  return outer.every((set, axis) => covers(set, inner[axis] as Intervals));
}

function decisionOf({ direction }: Plane, winners: readonly RulePiece[]): TrafficDecision {
  const rules = new Set(winners.flatMap(({ rule }) => rule ?? []));
  return { direction, allowed: winners.some(({ allows }) => allows), rules: [...rules].map(ruleReferenceTo) };
}

/** All that a source can reach in the network: for each allow rule and target, what the denies leave of it. */
export function reachable(planes: Planes, from: Endpoint, services: Intervals): TrafficAnswer {
  const to = { addresses: undefined, labels: [], isInstance: true };
  const families = familiesOf({ from, to });
  const partsIf = (withDoubtful: boolean): TrafficPart[] =>
    firstOf(
      chain(families, (family) =>
        admitted((direction) => planes(direction, family, withDoubtful), from, services),
      ),
      LIMITS.trafficFlows + 1,
    );
  const parts = partsIf(false);
  const isDoubtful =
    from.labels.length > 0 && families.includes(6) && JSON.stringify(partsIf(true)) !== JSON.stringify(parts);
  return {
    verdict: isDoubtful ? "unknown" : parts.length > 0 ? "allowed" : "denied",
    parts: parts.slice(0, LIMITS.trafficFlows),
    isTruncated: parts.length > LIMITS.trafficFlows,
  };
}

function* chain<A, B>(items: Iterable<A>, each: (item: A) => Iterable<B>): Iterable<B> {
  for (const item of items) yield* each(item);
}

function* admitted(
  planeFor: (direction: Direction) => Plane,
  from: Endpoint,
  services: Intervals,
): Iterable<TrafficPart> {
  const plane = planeFor("INGRESS");
  const whole: Box = [addressesAt(from, plane.family), EVERY_ADDRESS[plane.family], services];
  for (const piece of plane.pieces) {
    if (
      !piece.allows ||
      (piece.sender && !from.labels.includes(piece.sender)) ||
      !boxesMeet(whole, piece.box)
    )
      continue;
    const { ends } = legOf(plane, from, piece.target ? [piece.target] : []);
    const shared = sharedBox(whole, piece.box);
    // A rule may match this source twice, by its address and by its tag.
    const stronger = piecesAt(plane, ends, shared, piece.rank).filter(
      ({ allows, rule, order }) => !allows || (rule === piece.rule && order < piece.order),
    );
    const sent = (box: Box): Iterable<Decided> =>
      from.isInstance ? through([legOf(planeFor("EGRESS"), from, [])], box, true) : [{ box, decisions: [] }];
    for (const { box, decisions } of chain(remainder(shared, stronger), sent))
      yield {
        allowed: true,
        ...flowOf(plane, ends, box),
        decisions: [...decisions, decisionOf(plane, [piece])],
      };
  }
}
