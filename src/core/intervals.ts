/** IPv6 addresses are bigints, and everything else is a number. One set never mixes the two. */
export type Bound = number | bigint;

/** A set of integers as ascending bounds: each pair is a first member and the first non-member after it. */
export type Intervals = readonly Bound[];

export type Interval = readonly [start: Bound, end: Bound];

export function spansOf(set: Intervals): Interval[] {
  const spans: Interval[] = [];
  for (let i = 0; i < set.length; i += 2) spans.push([set[i] as Bound, set[i + 1] as Bound]);
  return spans;
}

export function fromSpans(spans: readonly Interval[]): Intervals {
  const set: Bound[] = [];
  for (const span of spans.length > 1 ? spans.toSorted((a, b) => (a[0] < b[0] ? -1 : 1)) : spans) {
    const last = set.at(-1);
    if (last === undefined || span[0] > last) set.push(span[0], span[1]);
    else if (span[1] > last) set[set.length - 1] = span[1];
  }
  return set;
}

export function union(sets: readonly Intervals[]): Intervals {
  const spans: Interval[] = [];
  for (const set of sets) for (const span of spansOf(set)) spans.push(span);
  return fromSpans(spans);
}

export function intersect(a: Intervals, b: Intervals): Intervals {
  return sweep(a, b, true);
}

export function subtract(a: Intervals, b: Intervals): Intervals {
  return sweep(a, b, false);
}

/** The members of `a` that are, or are not, in `b`. An odd count of bounds passed means inside. */
function sweep(a: Intervals, b: Intervals, keepsShared: boolean): Intervals {
  const set: Bound[] = [];
  let [i, j] = [0, 0];
  while (i < a.length) {
    const ofA = a[i] as Bound;
    const ofB = b[j] ?? ofA;
    const bound = ofB < ofA ? ofB : ofA;
    if (ofA === bound) i++;
    if (b[j] === bound) j++;
    const isInside = i % 2 === 1 && (j % 2 === 1) === keepsShared;
    if (isInside !== (set.length % 2 === 1)) set.push(bound);
  }
  return set;
}

export function overlaps(a: Intervals, b: Intervals): boolean {
  if (a.length > b.length) return overlaps(b, a);
  for (let i = 0; i < a.length; i += 2) {
    const passed = boundsUpTo(b, a[i] as Bound);
    if (passed % 2 === 1 || (passed < b.length && (b[passed] as Bound) < (a[i + 1] as Bound))) return true;
  }
  return false;
}

export function covers(outer: Intervals, inner: Intervals): boolean {
  for (let i = 0; i < inner.length; i += 2) {
    const passed = boundsUpTo(outer, inner[i] as Bound);
    if (passed % 2 === 0 || (outer[passed] as Bound) < (inner[i + 1] as Bound)) return false;
  }
  return true;
}

function boundsUpTo(set: Intervals, point: Bound): number {
  let low = 0;
  let high = set.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((set[middle] as Bound) <= point) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function sizeOf(set: Intervals): bigint {
  return spansOf(set).reduce((sum, [start, end]) => sum + BigInt(end) - BigInt(start), 0n);
}
