import type { Content } from "../element.ts";
import { figure } from "../parts.ts";
import { find, show } from "./dom.ts";

export interface Listing {
  readonly length: number;
  readonly pageSize: number;
  readonly draw: (start: number, end: number) => Content;
}

/** Runs a view's Previous and Next buttons. The function that it returns shows a listing from its start. */
export function pager(view: string): (listing: Listing) => void {
  let current: Listing = { length: 0, pageSize: 0, draw: () => undefined };
  let start = 0;
  const buttons = [...document.querySelectorAll<HTMLElement>(`#${view} .pager button`)];
  const target = (button: HTMLElement): number => start + Number(button.dataset.step) * current.pageSize;
  const isPossible = (button: HTMLElement): boolean => target(button) >= 0 && target(button) < current.length;

  function turnTo(first: number): void {
    start = first;
    const end = Math.min(start + current.pageSize, current.length);
    show(find(`#${view} .items`), current.draw(start, end));
    find(`#${view} .pager`).hidden = current.length <= current.pageSize;
    find(`#${view} .pager span`).textContent =
      `${figure(start + 1)} to ${figure(end)} of ${figure(current.length)}`;
    // A button that is truly disabled would drop the keyboard's focus on the last page.
    for (const button of buttons) button.setAttribute("aria-disabled", String(!isPossible(button)));
  }

  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (!isPossible(button)) return;
      turnTo(target(button));
      find(`#${view} .items`).scrollIntoView();
    });
  }
  return (listing) => {
    current = listing;
    turnTo(0);
  };
}
