import type { AuditResult } from "../../../model/results/audit.ts";
import { STANDINGS, type Standing } from "../../audit/controls.ts";
import { h, type Content, type Element } from "../element.ts";
import { badge, figure, folded, quantity, quiet, table, tag, type Tone } from "../parts.ts";
import { tally, type Column, type Grid, type GridRow } from "./grid.ts";

export const TONES: Readonly<Record<Standing, Tone>> = {
  NonCompliant: "bad",
  Unknown: "unknown",
  Pending: "warn",
  Compliant: "good",
  NotPlaced: "none",
};

export const WORDS: Readonly<Record<Grid["kind"], Readonly<Record<Standing, string>>>> = {
  policies: {
    NonCompliant: "NonCompliant",
    Unknown: "Unknown",
    Pending: "Pending",
    Compliant: "Compliant",
    NotPlaced: "Not placed",
  },
  controls: {
    NonCompliant: "Fail",
    Unknown: "Unknown",
    Pending: "Unknown",
    Compliant: "Pass",
    NotPlaced: "Not placed",
  },
};

const CONTROL_STANDINGS: readonly Standing[] = ["Compliant", "NonCompliant", "Unknown", "NotPlaced"];

/** With more columns than this, a cell has room for its sign but not for its word, and a heading none for totals. */
const ROOMY_COLUMNS = 7;
const POLICIES_UNFOLDED = 4;

/** Draws some of a grid's rows. The columns' totals cover them all. */
export function matrix(grid: Grid, rows: readonly GridRow[]): Content {
  const { kind, columns } = grid;
  if (rows.length === 0 || columns.length === 0) return quiet("Nothing to show.");
  const isDense = columns.length > ROOMY_COLUMNS;
  const headings = columns.map((column) => heading(column, !isDense && columnTotals(grid, column)));
  const standings = kind === "controls" ? CONTROL_STANDINGS : STANDINGS;
  return [
    isDense &&
      h(
        "p",
        { class: "legend" },
        standings.map((one) => badge(TONES[one], WORDS[kind][one])),
      ),
    h(
      "div",
      { class: "scroll" },
      h(
        "table",
        { class: isDense ? "matrix dense" : "matrix", role: "grid", "aria-label": `Clusters by ${kind}` },
        h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Cluster"), headings)),
        h(
          "tbody",
          {},
          rows.map((row, i) => matrixRow(grid, row, i === 0)),
        ),
      ),
    ),
  ];
}

function heading({ label, title }: Column, totals: Content): Element {
  const text = h("span", { class: "label" }, label);
  return h("th", { scope: "col", title: `${label} ${title}`.trim() }, text, totals);
}

function columnTotals(grid: Grid, column: Column): Element {
  const counts = tally(grid, column);
  const totals = STANDINGS.filter((standing) => counts[standing] > 0).map((standing) =>
    h("span", { class: TONES[standing], title: WORDS[grid.kind][standing] }, figure(counts[standing])),
  );
  return h("span", { class: "totals" }, totals);
}

/** The whole table is one stop for the Tab key, and arrows move within it. */
function matrixRow({ kind, columns }: Grid, { index, cluster, cells }: GridRow, isFirst: boolean): Element {
  const buttons = columns.map((column, i) => {
    const standing = cells[column.index] ?? "NotPlaced";
    const word = WORDS[kind][standing];
    const attributes = {
      class: TONES[standing],
      tabindex: isFirst && i === 0 ? 0 : -1,
      title: `${cluster.name}, ${column.label}: ${word}`,
      "data-cluster": index,
      "data-column": column.index,
    };
    return h("td", {}, h("button", attributes, h("span", {}, word)));
  });
  const mark = cluster.unreachable !== undefined && [" ", tag("unreachable")];
  return h("tr", {}, h("th", { scope: "row" }, cluster.name, mark), buttons);
}

/** Each control with its policies, and the number of clusters that stand each way. */
export function controlTable(grid: Grid, { policies }: AuditResult, labels: readonly Column[]): Content {
  const isDefault = (index: number): boolean => policies[index]?.controls.default ?? false;
  const rows = grid.columns.map((column) => {
    const counts = tally(grid, column);
    const members = column.policies.map((index) =>
      h(
        "li",
        {},
        labels[index]?.label,
        isDefault(index) && [" ", tag("default")],
        policies[index]?.disabled && [" ", tag("disabled")],
      ),
    );
    const list = h("ul", { class: "members" }, members);
    const defaults = column.policies.filter(isDefault).length;
    return [
      [
        h("b", {}, column.label),
        " ",
        column.title,
        defaults > 0 && h("p", {}, badge("warn", `default in ${quantity(defaults, "policy", "policies")}`)),
      ],
      members.length > POLICIES_UNFOLDED ? folded(`${members.length} policies`, list) : list,
      ...CONTROL_STANDINGS.map((standing) => {
        const count = counts[standing];
        return count > 0 ? badge(TONES[standing], figure(count)) : h("span", { class: "quiet" }, "0");
      }),
    ];
  });
  return [
    table(["Control", "Policies", ...CONTROL_STANDINGS.map((standing) => WORDS.controls[standing])], rows),
    quiet(
      "The figures count clusters. A cluster passes when all of the control’s policies that are placed on it are Compliant.",
    ),
    grid.columns.some((column) => column.policies.some(isDefault)) &&
      quiet(
        "“Default” marks the control that the policy generator fills in when none is chosen. It is weak evidence.",
      ),
  ];
}
