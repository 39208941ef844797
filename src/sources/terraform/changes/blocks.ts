// The top-level items of a Terraform file, in a form that layout and comments do not change.
import { posix } from "node:path";
import { fileSource } from "../../../core/text-source.ts";
import type { Body } from "../../../languages/hcl/syntax/ast.ts";
import { parseFile } from "../../../languages/hcl/syntax/parse.ts";
import { referencesOf } from "../../../languages/hcl/syntax/references.ts";
import { syntaxKey } from "../../../languages/hcl/syntax/syntax-key.ts";
import { positionOf, type Span } from "../../../languages/hcl/values/place.ts";
import { on, type SideName, type SidePosition } from "../../../model/diff/sides.ts";

/** A block, or an argument. */
export interface Item {
  /** Its type and labels, or its name. */
  readonly header: readonly string[];
  /** Equal for two items that say the same. */
  readonly content: string;
  readonly at: SidePosition;
  /** Everything inside it, the innermost first. */
  readonly parts: readonly Item[];
}

/** A JSON file is one item, with the header `json`. */
export function itemsOf(side: SideName, file: string, text: string): Item[] {
  const source = fileSource(file, text);
  if (file.endsWith(".json"))
    return [{ header: ["json"], content: file + text, at: on(side, source.positionAt(0)), parts: [] }];
  // A module's files add up. The name counts only where it gives precedence.
  const home = /(\.tfvars|override\.\w+)$/.test(file) ? file : posix.dirname(file);
  return itemsIn(parseFile(source).body, home, side);
}

/** The names of the variables and locals that a file's `provider` blocks use. */
export function providerInputs(file: string, text: string): string[] {
  const namesIn = ({ attributes, blocks }: Body): string[] => [
    ...[...attributes.values()]
      .flatMap(({ expression }) => referencesOf(expression))
      .flatMap(({ names: [scope, name = ""] }) => (scope === "var" || scope === "local" ? name : [])),
    ...blocks.flatMap(({ body }) => namesIn(body)),
  ];
  const blocks = /^\s*provider\s+["\w]/m.test(text) ? parseFile(fileSource(file, text)).body.blocks : [];
  return blocks.filter(({ type }) => type === "provider").flatMap(({ body }) => namesIn(body));
}

function itemsIn({ attributes, blocks }: Body, path: string, side: SideName): Item[] {
  const item = (node: Span, header: readonly string[], body?: Body): Item => ({
    header,
    content: `${path}\n${syntaxKey(node)}`,
    at: on(side, positionOf(node)),
    parts: body
      ? itemsIn(body, [path, ...header].join("\n"), side).flatMap((part) => [...part.parts, part])
      : [],
  });
  return [
    ...[...attributes.values()].map((attribute) => item(attribute, [attribute.name])),
    ...blocks.map((block) => item(block, [block.type, ...block.labels], block.body)),
  ];
}
