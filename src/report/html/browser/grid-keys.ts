type Move = readonly [rows: number, columns: number];

/** A move past an edge stops there. */
const MOVES = new Map<string, Move>([
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
  ["PageUp", [-10, 0]],
  ["PageDown", [10, 0]],
  ["Home", [0, -Infinity]],
  ["End", [0, Infinity]],
]);

/** Moves the focus among a matrix's cells. With Alt or Meta, the keys stay the browser's own. */
export function moveInMatrix(event: KeyboardEvent): void {
  const move = MOVES.get(event.key);
  if (!move || event.altKey || event.metaKey || !(event.target instanceof Element)) return;
  const cell = event.target.closest<HTMLTableCellElement>(".matrix td");
  const button = cell && buttonBeside(cell, move);
  if (!button) return;
  event.preventDefault();
  cell.closest("table")?.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  button.tabIndex = 0;
  button.focus();
}

function buttonBeside(cell: HTMLTableCellElement, [down, right]: Move): HTMLElement | null | undefined {
  const [row, table] = [cell.closest("tr"), cell.closest("table")];
  const nextRow = row && table && pastHeading(table.rows, row.rowIndex + down);
  return nextRow && pastHeading(nextRow.cells, cell.cellIndex + right)?.querySelector("button");
}

function pastHeading<Item>(items: ArrayLike<Item>, index: number): Item | undefined {
  return items[Math.min(Math.max(index, 1), items.length - 1)];
}
