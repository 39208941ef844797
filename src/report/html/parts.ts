// Small pieces of every report. The browser uses them too.
import type { Position } from "../../core/origin.ts";
import { h, type Content, type Element } from "./element.ts";

/** Each has a colour and a sign in the style sheet, so that none rests on colour alone. */
export type Tone = "good" | "bad" | "warn" | "unknown" | "info" | "none";

/** A fact without a value is left out. */
export type ShownFact = readonly [label: string, value: Content];

export function figure(count: number): string {
  return String(count).replaceAll(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 policy`, `3,500 clusters`. */
export function quantity(count: number, one: string, many = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

export function badge(tone: Tone, text: string): Element {
  return h("span", { class: `badge ${tone}` }, text);
}

export function tag(text: string): Element {
  return h("span", { class: "tag" }, text);
}

export function code(text: string): Element {
  return h("code", {}, text);
}

export function place({ file, line }: Partial<Position>): Content {
  return file && h("code", { class: "place" }, file, line ? h("span", {}, `:${line}`) : "");
}

export function labelled(label: string, content: Content): Content {
  return content && h("p", { class: "labelled" }, h("b", {}, label), " ", content);
}

export function notice(tone: Tone, title: string, ...content: Content[]): Element {
  return h("div", { class: `notice ${tone}` }, h("b", {}, title), " ", content);
}

export function quiet(text: string): Element {
  return h("p", { class: "quiet" }, text);
}

export function facts(list: readonly ShownFact[]): Element {
  return h(
    "dl",
    { class: "facts" },
    list.map(([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );
}

export function tiles(list: readonly (readonly [label: string, count: number, tone: Tone])[]): Element {
  return h(
    "dl",
    { class: "tiles" },
    list.map(([label, count, tone]) =>
      h("div", { class: count > 0 ? tone : `${tone} zero` }, h("dt", {}, label), h("dd", {}, figure(count))),
    ),
  );
}

export function folded(summary: string, content: Content): Element {
  return h("details", {}, h("summary", {}, summary), content);
}

const NAMES_UNFOLDED = 6;

/** Every name, folded away when there are many. */
export function names(noun: string, list: readonly string[]): Content {
  if (list.length === 0) return undefined;
  const [label, text] = [quantity(list.length, noun), list.join(", ")];
  return list.length > NAMES_UNFOLDED ? folded(label, quiet(text)) : labelled(label, text);
}

export function section(title: string, ...content: Content[]): Element {
  return h("section", {}, h("h2", {}, title), content);
}

export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Element {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, i) => h("td", { "data-heading": headings[i] }, cell)),
    ),
  );
  return h(
    "div",
    { class: "scroll" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** A filter's menu. Its first choice, with an empty value, lets everything through. */
export function menu(
  name: string,
  label: string,
  choices: readonly (readonly [value: string, text: string])[],
): Element {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  return h("label", {}, label, h("select", { name }, h("option", { value: "" }, "All"), options));
}

/** Hidden until the page's script runs, as some viewers forbid scripts. */
export function filterForm(search: { label: string; placeholder: string }, menus: Content): Element {
  const { label, placeholder } = search;
  return h(
    "form",
    { id: "filters", role: "search", autocomplete: "off", hidden: true },
    h("label", { class: "search" }, label, h("input", { type: "search", name: "search", placeholder })),
    menus,
    h("button", { type: "reset" }, "Clear"),
    h("p", { id: "matches", role: "status" }),
  );
}
