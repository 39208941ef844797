// Pages are built as plain trees, in which a string is always text. Node writes them out and the browser
// turns them into DOM nodes, so both draw the same views and neither parses anything that a user wrote.

/** `true` is an attribute without a value; `false` and `undefined` leave it out. */
export type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

export interface Element {
  readonly tag: string;
  readonly attributes: Attributes;
  readonly children: readonly Content[];
}

export type Content = Element | string | false | undefined | readonly Content[];

export function h(tag: string, attributes: Attributes = {}, ...children: Content[]): Element {
  return { tag, attributes, children };
}

export function contentParts(content: Content): (Element | string)[] {
  if (!content) return [];
  return typeof content === "string" || "tag" in content ? [content] : content.flatMap(contentParts);
}

export function attributesOf({ attributes }: Element): [name: string, value: string][] {
  return Object.entries(attributes).flatMap(([name, value]) =>
    value === false || value === undefined ? [] : [[name, value === true ? "" : String(value)]],
  );
}
