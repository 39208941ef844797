// Draws a route from one identity to the next. A route never branches, so a grid is all the layout it needs.
import { printable } from "../../core/terminal-text.ts";
import { h, type Element } from "./element.ts";

export interface Chain {
  /** In order, each as a kind and a name: `ServiceAccount/ci/runner`, `ClusterRole admin cluster-wide`. */
  readonly subjects: readonly string[];
  /** What the last one holds. */
  readonly prize: string;
  /** For each subject, whether its step rests on something that the sources do not show. */
  readonly assumed: readonly boolean[];
}

interface Point {
  readonly x: number;
  readonly y: number;
}

const BOX = { width: 204, height: 66 };
const GAP = { x: 76, y: 52 };
const MARGIN = 2;
const LETTERS_PER_LINE = 23;

/** A drawing for wide screens and one for narrow ones. Its numbers are those of the list of steps. */
export function chainFigure(chain: Chain): Element {
  const caption =
    chain.assumed.includes(true) && h("figcaption", {}, "A dashed step rests on an assumption.");
  return h("figure", { class: "chain" }, drawing(chain, 4, "wide"), drawing(chain, 1, "narrow"), caption);
}

function drawing({ subjects, prize, assumed }: Chain, perRow: number, kind: string): Element {
  const count = subjects.length + 1;
  const corner = (i: number): Point => ({
    x: MARGIN + (i % perRow) * (BOX.width + GAP.x),
    y: MARGIN + Math.floor(i / perRow) * (BOX.height + GAP.y),
  });
  const width = corner(Math.min(count, perRow) - 1).x + BOX.width + MARGIN;
  const height = corner(count - 1).y + BOX.height + MARGIN;
  const label = [...subjects, prize].join(" to ");
  return h(
    "svg",
    { class: kind, width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    subjects.map((subject, i) => {
      const cut = subject.search(/[/ ]/);
      return [
        box(corner(i), subject.slice(0, Math.max(cut, 0)), subject.slice(cut + 1), "subject"),
        arrow(corner(i), corner(i + 1), i + 1, assumed[i] ?? false),
      ];
    }),
    box(corner(count - 1), "Gains", prize, "prize"),
  );
}

function box({ x, y }: Point, kind: string, name: string, role: string): Element {
  const lines = twoLines(name);
  const top = y + (lines.length > 1 ? 19 : 27);
  return h(
    "g",
    { class: role },
    h("title", {}, `${kind} ${name}`),
    h("rect", { x, y, ...BOX, rx: 8 }),
    h("text", { class: "kind", x: x + 12, y: top }, kind),
    lines.map((line, i) => h("text", { class: "name", x: x + 12, y: top + 18 + 16 * i }, line)),
  );
}

/** SVG does not wrap text. The whole name is in the box's title, and in the list of steps. */
function twoLines(name: string): string[] {
  const letters = Array.from(printable(name));
  if (letters.length <= LETTERS_PER_LINE) return [letters.join("")];
  const lastBreak = letters.slice(0, LETTERS_PER_LINE).findLastIndex((letter) => "/ -".includes(letter));
  const cut = lastBreak + 1 || LETTERS_PER_LINE;
  const rest = letters.slice(cut);
  const second = rest.length > LETTERS_PER_LINE ? [...rest.slice(0, LETTERS_PER_LINE - 1), "…"] : rest;
  return [letters.slice(0, cut).join(""), second.join("")];
}

function arrow(from: Point, to: Point, step: number, isAssumed: boolean): Element {
  const { line, head, middle } = from.y === to.y ? across(from, to) : down(from, to);
  return h(
    "g",
    { class: isAssumed ? "step assumed" : "step" },
    h("path", { class: "line", d: line }),
    h("path", { class: "head", d: head }),
    h("circle", { cx: middle.x, cy: middle.y, r: 10 }),
    h("text", { x: middle.x, y: middle.y + 4 }, String(step)),
  );
}

interface Shape {
  readonly line: string;
  readonly head: string;
  readonly middle: Point;
}

function across(from: Point, to: Point): Shape {
  const y = from.y + BOX.height / 2;
  return {
    line: `M${from.x + BOX.width} ${y}H${to.x - 8}`,
    head: `M${to.x} ${y}l-9 -5v10z`,
    middle: { x: to.x - GAP.x / 2 - 4, y },
  };
}

function down(from: Point, to: Point): Shape {
  const [start, end] = [from.x + BOX.width / 2, to.x + BOX.width / 2];
  const y = to.y - GAP.y / 2 - 4;
  return {
    line: `M${start} ${from.y + BOX.height}V${y}H${end}V${to.y - 8}`,
    head: `M${end} ${to.y}l-5 -9h10z`,
    middle: { x: (start + end) / 2, y },
  };
}
