// The cards that check and diff list, and that browser/cards.ts filters.
import type { Finding, Severity } from "../../core/finding.ts";
import type { CheckFinding, Related } from "../../model/results/check.ts";
import { chainFigure } from "./chain.ts";
import { h, type Content, type Element } from "./element.ts";
import { chainOfFinding } from "./finding-chain.ts";
import { badge, code, figure, folded, labelled, menu, names, place, quantity, type Tone } from "./parts.ts";

const TONES: Readonly<Record<Severity, Tone>> = { error: "bad", warning: "warn", info: "info" };
const LINES_UNFOLDED = 8;

/** What a card can be filtered by: a value for each menu's name. */
export type Facets = Readonly<Record<string, string>>;

export function card(tone: Tone, facets: Facets, ...content: Content[]): Element {
  const data = Object.fromEntries(Object.entries(facets).map(([name, value]) => [`data-${name}`, value]));
  return h("article", { class: `card ${tone}`, ...data }, content);
}

/** Offers the values that the cards have, in the cards' order, each with its count. */
export function facetMenu(name: string, label: string, cards: readonly Element[]): Element {
  const counts = new Map<string, number>();
  for (const { attributes } of cards) {
    const value = attributes[`data-${name}`];
    if (typeof value === "string") counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return menu(
    name,
    label,
    [...counts].map(([value, count]) => [value, `${value} (${figure(count)})`]),
  );
}

/** A section that disappears when the filters leave none of its cards. */
export function cardSection(title: string, cards: readonly Element[]): Content {
  const heading = h("h2", {}, title, " ", h("span", { class: "count" }, figure(cards.length)));
  return cards.length > 0 && h("section", { class: "cards" }, heading, cards);
}

function relatedItem(step: Related): Element {
  return h("li", {}, step.message, " ", place(step), labelled("Assumes", step.assumption));
}

/** Numbered as the arrows of the drawing are. */
export function stepList(steps: readonly Related[]): Element {
  return h("ol", { class: "steps" }, steps.map(relatedItem));
}

export function detailList(details: readonly Related[]): Content {
  const list = (items: readonly Related[]): Content =>
    items.length > 0 && h("ul", {}, items.map(relatedItem));
  const rest = details.slice(LINES_UNFOLDED);
  return [
    list(details.slice(0, LINES_UNFOLDED)),
    rest.length > 0 && folded(quantity(rest.length, "more line"), list(rest)),
  ];
}

export function findingCard(finding: Finding | CheckFinding, facets: Facets = {}, note?: Content): Element {
  const full: CheckFinding = { roots: [], clusters: [], ...finding };
  const { rule, message, hint, roots, clusters, related = [], variants = [] } = full;
  const [tone, severity] = full.unknown
    ? (["unknown", "unknown"] as const)
    : [TONES[full.severity], full.severity];
  const chain = chainOfFinding(full);
  return card(
    tone,
    { severity, rule, ...facets },
    h("p", { class: "meta" }, badge(tone, severity), " ", code(rule), " ", place(finding)),
    h("h3", {}, message),
    chain ? [chainFigure(chain), stepList(related)] : detailList(related),
    detailList(variants.map((variant) => ({ message: `Also: ${variant}` }))),
    names("cluster", clusters),
    roots.length > 1 && names("root", roots),
    labelled("Fix", hint),
    note,
  );
}
