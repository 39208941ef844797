import { covers, intersect, overlaps, subtract, union, type Intervals } from "../../../core/intervals.ts";

/** Every packet with one of these sources, one of these destinations and one of these services. */
export type Box = readonly [sources: Intervals, destinations: Intervals, services: Intervals];

type Axis = 0 | 1 | 2;
const AXES: readonly Axis[] = [0, 1, 2];

export function boxesMeet(a: Box, b: Box): boolean {
  return overlaps(a[2], b[2]) && overlaps(a[0], b[0]) && overlaps(a[1], b[1]);
}

export function sharedBox(a: Box, b: Box): Box {
  return [intersect(a[0], b[0]), intersect(a[1], b[1]), intersect(a[2], b[2])];
}

export function isEmptyBox(box: Box): boolean {
  return box.some((set) => set.length === 0);
}

interface Part<T> {
  readonly box: Box;
  readonly others: readonly T[];
}

/**
 * What `others` leave of a box, as disjoint boxes. It splits depth first and lazily, so asking only for the
 * first is cheap even where the whole answer has a cubic number of parts. `used` collects those that took any.
 */
export function* remainder<T extends { readonly box: Box }>(
  box: Box,
  others: readonly T[],
  used?: Set<T>,
): Generator<Box, void> {
  const pending: Part<T>[] = isEmptyBox(box) ? [] : [{ box, others }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const part = shrink(next, used);
    if (!part) continue;
    const [cutter] = part.others;
    if (!cutter) {
      yield part.box;
      continue;
    }
    const axis = AXES.find((each) => !covers(cutter.box[each], part.box[each])) as Axis;
    for (const cut of [intersect, subtract])
      pending.push({ ...part, box: along(part.box, axis, cut(part.box[axis], cutter.box[axis])) });
  }
}

export function isBoxCovered<T extends { readonly box: Box }>(
  box: Box,
  others: readonly T[],
  used?: Set<T>,
): boolean {
  return remainder(box, others, used).next().done === true;
}

/** Takes away all that span the box on two axes, since what they leave is still one box. */
function shrink<T extends { readonly box: Box }>(
  { box, others }: Part<T>,
  used?: Set<T>,
): Part<T> | undefined {
  for (;;) {
    const { whole, cuts, crossing } = sortOut(box, others);
    if (whole) used?.add(whole);
    if (whole) return undefined;
    if (cuts.every((cut) => cut.length === 0)) return { box, others: crossing };
    // All of an axis at once: one by one, the time would grow with the square of their number.
    for (const axis of AXES.filter((each) => cuts[each].length > 0)) {
      cuts[axis].forEach((other) => used?.add(other));
      box = along(box, axis, subtract(box[axis], union(cuts[axis].map((other) => other.box[axis]))));
      if (isEmptyBox(box)) return undefined;
    }
    others = crossing;
  }
}

interface Sorted<T> {
  /** One that covers the box alone. */
  readonly whole?: T;
  /** For each axis, those that span the other two. */
  readonly cuts: readonly [T[], T[], T[]];
  readonly crossing: readonly T[];
}

function sortOut<T extends { readonly box: Box }>(box: Box, others: readonly T[]): Sorted<T> {
  const cuts: [T[], T[], T[]] = [[], [], []];
  const crossing: T[] = [];
  for (const other of others) {
    const sources = covers(other.box[0], box[0]);
    const destinations = covers(other.box[1], box[1]);
    const services = covers(other.box[2], box[2]);
    const spanned = Number(sources) + Number(destinations) + Number(services);
    if (spanned === 3) return { whole: other, cuts, crossing };
    if (!boxesMeet(box, other.box)) continue;
    (spanned < 2 ? crossing : cuts[sources ? (destinations ? 2 : 1) : 0]).push(other);
  }
  return { cuts, crossing };
}

function along(box: Box, axis: Axis, set: Intervals): Box {
  return box.with(axis, set) as unknown as Box;
}
