// `.tf.json` files. JSON cannot tell a block from an argument, so only a schema can.
import type { TextSource } from "../../../core/text-source.ts";
import type { Attribute, Block, Body, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { parseJsonSyntax, withTemplates } from "../../../languages/hcl/syntax/json.ts";
import { parseExpression } from "../../../languages/hcl/syntax/parse.ts";
import type { Span } from "../../../languages/hcl/values/place.ts";
import { textSourceOf } from "../../../languages/hcl/values/text.ts";
import { mistake } from "./mistakes.ts";

interface JsonAttribute extends Attribute {
  /** The value as written, before its strings were read as templates. */
  readonly json: Expression;
}

/** For the top of a file. A provider's own blocks may have these names too, and have no labels. */
const LABELS = new Map(
  Object.entries({ resource: 2, data: 2, ephemeral: 2, variable: 1, output: 1, module: 1 }),
);
/** The blocks that the language defines inside others, wherever they may stand. */
const NESTED = new Map(
  Object.entries({
    variable: ["validation"],
    output: ["precondition"],
    module: ["lifecycle"],
    lifecycle: ["precondition", "postcondition"],
    dynamic: ["content"],
    locals: [],
  }),
);

/** Throws an `HclError`. */
export function parseJsonFile(source: TextSource): Body {
  const json = parseJsonSyntax(source);
  const blocks = membersOf(json).flatMap(({ name, value, at }) => {
    // Nothing in them is ever evaluated.
    if (name === "provider" || name === "terraform") return [];
    return blocksFrom(name, value, at, { wanted: LABELS.get(name) ?? 0, labels: [] });
  });
  return { source, start: 0, attributes: new Map(), blocks };
}

/** The blocks that an argument stands for, if it was written in JSON. */
export function asBlocks(attribute: Attribute | JsonAttribute): Block[] | undefined {
  return "json" in attribute ? blocksFrom(attribute.name, attribute.json, attribute) : undefined;
}

function blocksFrom(
  type: string,
  json: Expression,
  at: Span,
  { wanted, labels } = { wanted: Number(type === "dynamic"), labels: [] as string[] },
): Block[] {
  if (json.kind === "literal" && json.value.kind === "null") return [];
  if (labels.length < wanted)
    return membersOf(json).flatMap((member) =>
      blocksFrom(type, member.value, member.at, { wanted, labels: [...labels, member.name] }),
    );
  if (json.kind === "tuple")
    return json.items.flatMap((item) => blocksFrom(type, item, item, { wanted, labels }));
  return [{ source: at.source, start: at.start, type, labels, body: bodyFrom(type, json) }];
}

function bodyFrom(type: string, json: Expression): Body {
  const nested: readonly string[] = NESTED.get(type) ?? ["lifecycle", "dynamic"];
  const attributes = new Map<string, JsonAttribute>();
  const blocks: Block[] = [];
  for (const { name, value, at } of membersOf(json)) {
    if (nested.includes(name)) blocks.push(...blocksFrom(name, value, at));
    else if (attributes.has(name))
      throw mistake(
        "duplicate",
        `${name} is set twice`,
        "remove one of the two, or list blocks in an array",
        at,
      );
    else attributes.set(name, { ...at, name, json: value, expression: expressionFrom(type, name, value) });
  }
  return { source: json.source, start: json.start, attributes, blocks };
}

function expressionFrom(type: string, name: string, json: Expression): Expression {
  const isCode = type === "variable" ? name === "type" : type === "dynamic" && name === "iterator";
  if (isCode && json.kind === "literal" && json.value.kind === "string")
    return parseExpression(textSourceOf(json.value));
  return type === "variable" ? json : withTemplates(json);
}

function membersOf(json: Expression): { name: string; value: Expression; at: Span }[] {
  if (json.kind === "tuple") return json.items.flatMap(membersOf);
  if (json.kind !== "object")
    throw mistake(
      "invalid-block",
      "expected a JSON object here",
      "write the block's content in braces",
      json,
    );
  return json.items.flatMap(({ key, value }) => {
    const name = key.kind === "literal" && key.value.kind === "string" ? key.value.value : "//";
    return name === "//" ? [] : [{ name, value, at: { source: key.source, start: key.start } }];
  });
}
