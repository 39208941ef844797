import { boxesMeet, type Box } from "./boxes.ts";

/**
 * Things with boxes, in blocks of neighbouring services, beside flat arrays of their outer bounds. Most of
 * the analysis is spent searching these.
 */
export interface BoxList<T> {
  readonly items: readonly T[];
  readonly bounds: readonly number[];
  readonly blockBounds: readonly number[];
}

const BLOCK = 32;

/** The least and the greatest of each axis. IPv6 addresses are rounded. */
function boundsOf(box: Box): number[] {
  const bounds: number[] = [];
  for (const set of box) bounds.push(Number(set[0]), Number(set.at(-1)));
  return bounds;
}

export function boxListOf<T extends { readonly box: Box }>(given: readonly T[]): BoxList<T> {
  const items = given.toSorted((a, b) => Number(a.box[2][0]) - Number(b.box[2][0]));
  const [bounds, blockBounds]: [number[], number[]] = [[], []];
  items.forEach(({ box }, index) => {
    const own = boundsOf(box);
    bounds.push(...own);
    if (index % BLOCK === 0) return void blockBounds.push(...own);
    for (let side = 0, at = blockBounds.length - 6; side < 6; side++, at++)
      blockBounds[at] = (side % 2 ? Math.max : Math.min)(blockBounds[at] as number, own[side] as number);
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
    for (let index = first; index < Math.min(first + BLOCK, items.length); index++) {
      const item = items[index] as T;
      if (!isApart(own, bounds, index) && isWanted(item) && boxesMeet(box, item.box)) found.push(item);
    }
  }
  return found;
}

/** Bounds that only touch are not apart, because of the rounding. */
function isApart(own: readonly number[], bounds: readonly number[], index: number): boolean {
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
