/** The known word that was most likely meant, if any is close enough to be a slip. */
export function closest(word: string, known: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let least = Math.min(3, Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - typed.length) >= least) continue;
    const distance = editDistance(typed, candidate.toLowerCase());
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** A hint that offers the closest known word, or else the given advice. */
export function didYouMean(word: string, known: Iterable<string>, otherwise: string): string {
  const meant = closest(word, known);
  return meant === undefined ? otherwise : `did you mean "${meant}"?`;
}

/** Counts insertions, deletions, replacements and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(older, j - 2) + 1 : Infinity;
      const replaced = cell(previous, j - 1) + Number(a[i - 1] !== b[j - 1]);
      row.push(Math.min(cell(previous, j) + 1, cell(row, j - 1) + 1, replaced, swapped));
    }
    [older, previous] = [previous, row];
  }
  return cell(previous, b.length);
}

function cell(row: readonly number[], index: number): number {
  return row[index] ?? Infinity;
}
