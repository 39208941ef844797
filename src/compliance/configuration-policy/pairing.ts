// Which live item of a list answers for which wanted one. Order never matters, and duplicates count.

/** Whether the wanted item and the live item at these indexes may pair. */
export type Fits = (wanted: number, live: number) => boolean;

/**
 * Pairs as many items as can be by the first test, then as many of the rest by the next, and so on.
 * Gives, for each live item, the index of its wanted one.
 */
export function pairUp(
  wantedCount: number,
  liveCount: number,
  tests: readonly Fits[],
): (number | undefined)[] {
  const partners = Array.from<number | undefined>({ length: liveCount });
  let single = Array.from({ length: wantedCount }, (_, index) => index);
  for (const [round, fits] of tests.entries()) {
    // Only within the first round may a pair be broken up, to move its wanted item to another that fits.
    const place = (wanted: number, visited: Set<number>): boolean => {
      const free = partners.findIndex((partner, live) => partner === undefined && fits(wanted, live));
      const canYield = (partner: number | undefined, live: number): boolean =>
        partner !== undefined &&
        !visited.has(live) &&
        fits(wanted, live) &&
        place(partner, visited.add(live));
      const found = free < 0 && round === 0 ? partners.findIndex(canYield) : free;
      if (found >= 0) partners[found] = wanted;
      return found >= 0;
    };
    single = single.filter((wanted) => !place(wanted, new Set()));
  }
  return partners;
}

/** Whether upstream finds a match for every wanted item: each live item claims the first that it may. */
export function pairsGreedily(wantedCount: number, liveCount: number, claims: Fits, fits: Fits): boolean {
  const single = Array.from({ length: wantedCount }, (_, index) => index);
  for (let live = 0; live < liveCount; live++) {
    const at = single.findIndex((wanted) => claims(wanted, live));
    if (at >= 0 && !single.splice(at, 1).every((wanted) => fits(wanted, live))) return false;
  }
  return single.length === 0;
}
