// The script of check's and diff's reports, which are whole without it. It only hides cards.
import { figure } from "../parts.ts";
import { find } from "./dom.ts";
import { unfoldForPrinting, watchFilters } from "./shell.ts";

const cards = [...document.querySelectorAll<HTMLElement>(".card")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function filterCards({ search = "", ...facets }: Readonly<Record<string, string>>): void {
  const words = search.toLowerCase().split(/\s+/);
  const chosen = Object.entries(facets).filter(([, value]) => value !== "");
  for (const { element, text } of cards) {
    const isChosen = chosen.every(([name, value]) => element.dataset[name] === value);
    element.hidden = !isChosen || !words.every((word) => text.includes(word));
  }
  const count = cards.filter(({ element }) => !element.hidden).length;
  find("#matches").textContent = `Showing ${figure(count)} of ${figure(cards.length)}`;
}

if (cards.length > 0) watchFilters(filterCards);
unfoldForPrinting();
