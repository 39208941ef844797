import fc from "fast-check";
import { expect, test } from "vitest";
import { pairUp } from "./pairing.ts";

/** The size of the largest pairing, by trying every one. */
function most([row, ...rest], taken = []) {
  if (!row) return 0;
  const choices = row.map((fits, live) =>
    fits && !taken.includes(live) ? 1 + most(rest, [...taken, live]) : 0,
  );
  return Math.max(most(rest, taken), ...choices);
}

test("pairs as many items as any pairing could", () => {
  const tables = fc.array(fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }), { maxLength: 5 });
  fc.assert(
    fc.property(tables, (table) => {
      const partners = pairUp(table.length, 5, [(wanted, live) => table[wanted][live]]);
      const paired = partners.filter((wanted, live) => wanted !== undefined && table[wanted][live]);
      expect(new Set(paired).size).toBe(most(table));
    }),
    { seed: 1, numRuns: 300 },
  );
});
