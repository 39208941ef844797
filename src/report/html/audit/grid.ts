// Clusters against policies, or against controls, and the part of either that the filters leave.
import type { AuditResult, ClusterAudit } from "../../../model/results/audit.ts";
import { controlsOf, controlStanding, type Standing } from "../../audit/controls.ts";
import { policyLabels } from "../../audit/policy-labels.ts";

export interface Column {
  /** Its place among all columns, and so in each row's `cells`. */
  readonly index: number;
  readonly label: string;
  readonly title: string;
  readonly policies: readonly number[];
}

export interface GridRow {
  /** Its place in `AuditResult.clusters`. */
  readonly index: number;
  readonly cluster: ClusterAudit;
  readonly cells: readonly Standing[];
}

export interface Grid {
  readonly kind: "policies" | "controls";
  readonly columns: readonly Column[];
  /** Worst first. */
  readonly rows: readonly GridRow[];
}

export type Grids = Readonly<Record<Grid["kind"], Grid>>;

/** As the form gives them: `policy` and `control` are indexes, and empty text lets everything through. */
export type Filters = Readonly<Partial<Record<"search" | "policy" | "control" | "standing", string>>>;

export function gridsOf(result: AuditResult): Grids {
  const labels = policyLabels(result.policies);
  const policies = labels.map((label, index) => ({ index, label, title: "", policies: [index] }));
  const controls = controlsOf(result.policies).map((control, index) => ({
    ...control,
    index,
    label: control.id || "No control",
  }));
  const rows = result.clusters.map((cluster, index) => {
    const cells = policies.map((): Standing => "NotPlaced");
    for (const { policy, compliant } of cluster.policies) cells[policy] = compliant;
    return { index, cluster, cells };
  });
  const byControl = ({ cells }: GridRow): Standing[] =>
    controls.map((control) =>
      controlStanding(
        control.policies.map((i) => cells[i] ?? "NotPlaced"),
        result.summary,
      ),
    );
  return {
    policies: { kind: "policies", columns: policies, rows: worstFirst(rows) },
    controls: {
      kind: "controls",
      columns: controls,
      rows: worstFirst(rows.map((row) => ({ ...row, cells: byControl(row) }))),
    },
  };
}

function worstFirst(rows: readonly GridRow[]): GridRow[] {
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows
    .map((row) => {
      const count = (...wanted: Standing[]): number =>
        row.cells.filter((cell) => wanted.includes(cell)).length;
      const unknown = count("Unknown", "Pending") + Number(row.cluster.unreachable !== undefined);
      return { row, failed: count("NonCompliant"), unknown };
    })
    .toSorted(
      (a, b) =>
        b.failed - a.failed || b.unknown - a.unknown || compare(a.row.cluster.name, b.row.cluster.name),
    )
    .map(({ row }) => row);
}

/** Filters drop whole rows and columns. They never change a cell, so a control cannot pass by part of its policies. */
export function filtered(grids: Grids, filters: Filters): Grids {
  const { policy, control } = filters;
  const ofControl = control ? grids.controls.columns[Number(control)]?.policies : undefined;
  const hasPolicy = ({ policies }: Column): boolean => !policy || policies.includes(Number(policy));
  return {
    policies: narrowed(
      grids.policies,
      filters,
      (column) => hasPolicy(column) && (ofControl?.includes(column.index) ?? true),
    ),
    controls: narrowed(
      grids.controls,
      filters,
      (column) => hasPolicy(column) && (!control || column.index === Number(control)),
    ),
  };
}

function narrowed(grid: Grid, { search = "", standing }: Filters, isKept: (column: Column) => boolean): Grid {
  const columns = grid.columns.filter(isKept);
  const name = search.trim().toLowerCase();
  const wanted = grid.kind === "controls" && standing === "Pending" ? "Unknown" : standing;
  const rows = grid.rows.filter(
    ({ cluster, cells }) =>
      cluster.name.toLowerCase().includes(name) &&
      (!wanted || columns.some(({ index }) => cells[index] === wanted)),
  );
  const hasWanted = ({ index }: Column): boolean =>
    !wanted || rows.some(({ cells }) => cells[index] === wanted);
  return { ...grid, columns: columns.filter(hasWanted), rows };
}

/** How many rows stand each way in a column. */
export function tally({ rows }: Grid, { index }: Column): Record<Standing, number> {
  const counts = { NonCompliant: 0, Unknown: 0, Pending: 0, Compliant: 0, NotPlaced: 0 };
  for (const { cells } of rows) counts[cells[index] ?? "NotPlaced"]++;
  return counts;
}
