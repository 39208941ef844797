import { xmlText } from "../markup.ts";
import { attributesOf, contentParts, type Content, type Element } from "./element.ts";

const VOID_TAGS = new Set(["input", "meta"]);

export function serialize(content: Content): string {
  return contentParts(content)
    .map((part) => (typeof part === "string" ? xmlText(part) : serializeElement(part)))
    .join("");
}

function serializeElement(element: Element): string {
  const attributes = attributesOf(element).map(([name, value]) => ` ${name}="${xmlText(value)}"`);
  const start = `<${element.tag}${attributes.join("")}>`;
  return VOID_TAGS.has(element.tag) ? start : `${start}${serialize(element.children)}</${element.tag}>`;
}
