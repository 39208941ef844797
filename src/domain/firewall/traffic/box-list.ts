import { boxesMeet, type Box } from "./boxes.ts";

/**
 * Things with boxes, in blocks of neighbouring services, beside flat arrays of their outer bounds. Most of
 * the analysis is spent searching these.
 */
export interface BoxList<T> {
  readonly items: readonly T[];
  readonly bounds: Float64Array;
  readonly blockBounds: Float64Array;
}

const BLOCK = 32;

/** The least and the greatest of each axis. IPv6 addresses are rounded. */
function boundsOf([s, d, p]: Box): Float64Array {
  return new Float64Array([s[0], s.at(-1), d[0], d.at(-1), p[0], p.at(-1)].map(Number));
}

export function boxListOf<T extends { readonly box: Box }>(given: readonly T[]): BoxList<T> {
  const items = given.toSorted((a, b) => Number(a.box[2][0]) - Number(b.box[2][0]));
  const bounds = new Float64Array(items.length * 6);
  items.forEach(({ box }, index) => bounds.set(boundsOf(box), index * 6));
  const blockBounds = new Float64Array(Math.ceil(items.length / BLOCK) * 6).map((_, at) =>
    at % 2 ? -Infinity : Infinity,
  );
  bounds.forEach((bound, from) => {
    const at = Math.floor(from / 6 / BLOCK) * 6 + (from % 6);
    blockBounds[at] = (at % 2 ? Math.max : Math.min)(blockBounds[at] as number, bound);
  });
  return { items, bounds, blockBounds };
}

/** The items that share a packet with a box, in no useful order. */
export function meeting<T extends { readonly box: Box }>(
  { items, bounds, blockBounds }: BoxList<T>,
  box: Box,
  isWanted: (item: T) => boolean,
): T[] {
  const own = boundsOf(box);
  const found: T[] = [];
  for (let first = 0; first < items.length; first += BLOCK) {
    if (isApart(own, blockBounds, first / BLOCK)) continue;
    for (let index = Math.min(first + BLOCK, items.length) - 1; index >= first; index--) {
      const item = items[index] as T;
      if (!isApart(own, bounds, index) && isWanted(item) && boxesMeet(box, item.box)) found.push(item);
    }
  }
  return found;
}

/** Bounds that only touch are not apart, because of the rounding. */
function isApart(own: Float64Array, bounds: Float64Array, index: number): boolean {
  for (let low = 0; low < 6; low += 2) {
    const at = index * 6 + low;
    if (
      (bounds[at + 1] as number) < (own[low] as number) ||
      (bounds[at] as number) > (own[low + 1] as number)
    )
      return true;
  }
  return false;
}
