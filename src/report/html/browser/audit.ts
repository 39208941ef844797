// The script of audit's report.
import { causeCard, causesIn, cellDetail } from "../audit/causes.ts";
import { unpack, type PackedAudit } from "../audit/data.ts";
import { filtered, gridsOf, type Filters, type Grid } from "../audit/grid.ts";
import { controlTable, matrix } from "../audit/matrix.ts";
import type { Content } from "../element.ts";
import { figure, quantity, quiet } from "../parts.ts";
import { find, show } from "./dom.ts";
import { moveInMatrix } from "./grid-keys.ts";
import { pager, type Listing } from "./pager.ts";
import { unfoldForPrinting, watchFilters } from "./shell.ts";

// Drawing only this much keeps the page quick, whatever the size of the fleet.
const ROWS_PER_PAGE = 50;
const CELLS_PER_PAGE = 3000;

const COLUMNS_ON_PAPER = 16;

const result = unpack(JSON.parse(find("#data").textContent) as PackedAudit);
const grids = gridsOf(result);
const pagers = new Map(["policies", "controls", "causes"].map((view) => [view, pager(view)]));
const dialog = find<HTMLDialogElement>("dialog");
let filters: Filters = {};
let shown = grids;

function matrixListing(grid: Grid): Listing {
  const pageSize = Math.min(ROWS_PER_PAGE, Math.ceil(CELLS_PER_PAGE / grid.columns.length));
  return {
    length: grid.rows.length,
    pageSize,
    draw: (start, end) => matrix(grid, grid.rows.slice(start, end)),
  };
}

function causeListing(grid: Grid): Listing {
  const causes = causesIn(grid, result, filters.standing);
  const cards = (start: number, end: number): Content =>
    causes
      .slice(start, end)
      .map((shared) => causeCard(shared, grids.policies.columns[shared.cause.policy ?? -1]?.label));
  return {
    length: causes.length,
    pageSize: ROWS_PER_PAGE,
    draw: causes.length > 0 ? cards : () => quiet("No cause to show."),
  };
}

/** Only the chosen view is drawn, since this runs at each key press in the search field. */
function draw(): void {
  const chosen = find<HTMLInputElement>("#views :checked").value;
  for (const view of document.querySelectorAll<HTMLElement>(".view")) view.hidden = view.id !== chosen;
  if (chosen === "controls") drawControlTable();
  const grid = chosen === "controls" ? shown.controls : shown.policies;
  pagers.get(chosen)?.(chosen === "causes" ? causeListing(grid) : matrixListing(grid));
  find("#matches").textContent = extent(grid);
}

function drawControlTable(): void {
  show(find("#control-table"), controlTable(shown.controls, result, grids.policies.columns));
}

function extent({ kind, rows, columns }: Grid): string {
  const allColumns = quantity(grids[kind].columns.length, kind === "controls" ? "control" : "policy", kind);
  const allRows = quantity(result.clusters.length, "cluster");
  return `Showing ${figure(rows.length)} of ${allRows}, ${figure(columns.length)} of ${allColumns}`;
}

/** Paper can neither turn to a next page of rows nor scroll sideways. */
function drawForPaper(): void {
  const { policies, controls } = shown;
  drawControlTable();
  for (const grid of [policies, controls]) {
    const strips = Array.from({ length: Math.ceil(grid.columns.length / COLUMNS_ON_PAPER) }, (_, i) =>
      grid.columns.slice(i * COLUMNS_ON_PAPER, (i + 1) * COLUMNS_ON_PAPER),
    );
    show(
      find(`#${grid.kind} .items`),
      strips.map((columns) => matrix({ ...grid, columns }, grid.rows)),
    );
  }
  show(find("#causes .items"), causeListing(policies).draw(0, Infinity));
}

function openCell(grid: Grid, { target }: Event): void {
  const button = target instanceof Element ? target.closest<HTMLElement>("[data-cluster]") : null;
  const cluster = result.clusters[Number(button?.dataset.cluster)];
  const column = grid.columns[Number(button?.dataset.column)];
  if (!cluster || !column) return;
  const policies = column.policies.flatMap((index) => grids.policies.columns[index] ?? []);
  show(find("#detail-title"), `${column.label} on ${cluster.name}`);
  show(find("#detail"), cellDetail(result, cluster, policies));
  dialog.showModal();
}

for (const grid of Object.values(grids)) {
  find(`#${grid.kind}`).addEventListener("click", (event) => openCell(grid, event));
}
addEventListener("keydown", moveInMatrix);
find("#close").addEventListener("click", () => dialog.close());
find("#views").addEventListener("change", draw);
find("#views").hidden = false;
watchFilters((values) => {
  filters = values;
  shown = filtered(grids, filters);
  draw();
});
addEventListener("beforeprint", drawForPaper);
addEventListener("afterprint", draw);
unfoldForPrinting();
