import { printable } from "../../../core/terminal-text.ts";
import { attributesOf, contentParts, type Content } from "../element.ts";

export function find<Found extends Element = HTMLElement>(selector: string): Found {
  const found = document.querySelector<Found>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** Replaces an element's children. */
export function show(parent: Element, content: Content): void {
  parent.replaceChildren();
  for (const part of contentParts(content)) {
    if (typeof part === "string") {
      parent.append(printable(part));
      continue;
    }
    const child = document.createElement(part.tag);
    for (const [name, value] of attributesOf(part)) child.setAttribute(name, printable(value));
    show(child, part.children);
    parent.append(child);
  }
}
