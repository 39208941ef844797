import { didYouMean } from "../../../core/suggest.ts";
import { basisOf, bodyBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { elementsOf } from "../../../languages/hcl/evaluate/loops.ts";
import { spend, withName, type Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Attribute, Block } from "../../../languages/hcl/syntax/ast.ts";
import { ConversionError, convert } from "../../../languages/hcl/values/convert.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import { elementKey } from "../../../languages/hcl/values/sets.ts";
import {
  describeValue,
  firstUnknown,
  isMapping,
  isSequence,
  markedIf,
  nullValue,
  objectValue,
  tupleValue,
  unknownFrom,
  unknownValue,
  type HclValue,
  type Mapping,
  type Sequence,
  type UnknownValue,
} from "../../../languages/hcl/values/value.ts";
import { USE_A_PLAN, type FixableCause } from "../resources/outcome.ts";
import type { Argument, NestedBlock, BlockSchema } from "../resources/schema.ts";
import { blocksOfType } from "./configuration.ts";
import { pair, unknownKeys } from "./expansion.ts";
import { asBlocks } from "./json-body.ts";
import { mistake, unknownArgument } from "./mistakes.ts";
import { typeMadeBy } from "./overrides.ts";
import { report, type Run } from "./run.ts";

/** What the language itself reads from a resource block. */
const META = ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];

/** Evaluates a resource's body against its schema. Every mistake is reported, and the first is thrown. */
export function evaluateArguments(run: Run, block: Block, schema: BlockSchema, scope: Scope): Mapping {
  const errors: HclError[] = [];
  const values = readBlock(block, schema, { scope, errors, owner: block.labels[0] ?? "", meta: META });
  for (const error of errors) report(run, error, block);
  if (errors[0]) throw errors[0];
  return values;
}

interface Reading {
  readonly scope: Scope;
  readonly errors: HclError[];
  /** What to call the block in a message. */
  readonly owner: string;
  readonly meta: readonly string[];
}

function readBlock(block: Block, schema: BlockSchema, reading: Reading): Mapping {
  const { attributes, blocks } = block.body;
  const strays = schema.partial ? [] : strayMembers(block, schema, reading);
  reading.errors.push(...strays);
  const entries = new Map<string, HclValue>();
  for (const [name, member] of schema.members) {
    try {
      const value =
        "schema" in member
          ? readNested(block, name, member, reading)
          : readArgument(block, name, member, reading);
      entries.set(name, value);
    } catch (error) {
      if (!(error instanceof HclError) || error.problem.rule === "terraform/limit") throw error;
      // A misspelt argument is also a missing one, and saying so adds nothing.
      if (strays.length === 0 || error.problem.rule !== "terraform/missing-argument")
        reading.errors.push(error);
    }
  }
  for (const name of newerNames(block, schema)) entries.set(name, newer(name, block, reading));
  const keyAt = (name: string): Place | undefined =>
    attributes.get(name) ?? blocks.find((inner) => typeMadeBy(inner) === name) ?? block;
  return objectValue(entries, block, keyAt);
}

function newerNames({ body }: Block, { members, mayBeNewer }: BlockSchema): string[] {
  const names = mayBeNewer ? [...body.attributes.keys(), ...body.blocks.map(typeMadeBy)] : [];
  return names.filter((name) => !members.has(name) && mayBeNewer?.(name));
}

function newer(name: string, block: Block, { owner, scope }: Reading): HclValue {
  const reason = "is an argument of no provider that fleetward knows";
  const cause: FixableCause = {
    address: `${owner}.${name}`,
    reason,
    fix: `check its name, or ${USE_A_PLAN}`,
  };
  return { ...unknownValue(cause), basis: bodyBasis(block.body, scope, evaluate) };
}

function strayMembers(
  { body }: Block,
  { members, mayBeNewer }: BlockSchema,
  { owner, meta }: Reading,
): HclError[] {
  const strays: HclError[] = [];
  for (const item of [...body.attributes.values(), ...body.blocks]) {
    const name = "name" in item ? item.name : typeMadeBy(item);
    const member = members.get(name);
    if (!member && !meta.includes(name) && !mayBeNewer?.(name))
      strays.push(unknownArgument(name, owner, [...members.keys(), ...meta], item));
    else if (member && !("schema" in member) && !("name" in item))
      strays.push(mistake("invalid-block", `${name} is an argument, not a block`, `write ${name} = …`, item));
  }
  return strays;
}

function readArgument(block: Block, name: string, argument: Argument, { scope, owner }: Reading): HclValue {
  const attribute = block.body.attributes.get(name);
  const value = attribute && evaluate(attribute.expression, scope);
  if (attribute && value && value.kind !== "null") return converted(value, argument, attribute);
  if (!argument.required) return argument.default ?? nullValue(argument.type);
  const message = attribute ? `${name} is null, but ${owner} needs it` : `${owner} needs ${name}`;
  throw mistake("missing-argument", message, `set ${name} to a value`, attribute ?? block);
}

/** A value of the wrong type may be right where it was written, so the mistake is at its use. */
function converted(value: HclValue, { type, sensitive, allowed }: Argument, attribute: Attribute): HclValue {
  if (allowed && value.kind === "string" && !allowed.includes(value.value)) {
    const hint = didYouMean(value.sensitive ? "" : value.value, allowed, `use ${allowed.join(" or ")}`);
    throw mistake("wrong-value", `${attribute.name} has a value that the provider refuses`, hint, attribute);
  }
  if (type.kind !== "any" && isSequence(value) && value.items.some(({ kind }) => kind === "null"))
    throw mistake("wrong-value", `${attribute.name} holds a null`, "remove it, or use compact()", attribute);
  try {
    return convert(markedIf(sensitive, value), type, attribute.name);
  } catch (error) {
    if (error instanceof ConversionError) error.at = attribute;
    throw error;
  }
}

function readNested(parent: Block, name: string, nested: NestedBlock, outer: Reading): HclValue {
  const reading = { ...outer, owner: name, meta: [] };
  const items: HclValue[] = [];
  const hidden: UnknownValue[] = [];
  for (const block of writtenBlocks(parent, name)) {
    const made =
      block.type === "dynamic"
        ? readDynamic(block, nested.schema, reading)
        : [readBlock(block, nested.schema, reading)];
    if (Array.isArray(made)) for (const item of made) items.push(item);
    else hidden.push(made);
  }
  const known = tupleValue(counted(items, nested), items[0]?.at);
  if (hidden[0]) return besideKnown(hidden[0], hidden, known);
  if (nested.required && items.length === 0)
    throw mistake("missing-argument", `${outer.owner} needs a ${name} block`, `add ${name} { … }`, parent);
  if (nested.single && items.length > 1)
    throw mistake("duplicate", `${outer.owner} takes only one ${name} block`, "merge them", items[1]?.at);
  return known;
}

/** Blocks of which some come from a dynamic block that is unknown. The others are there all the same. */
function besideKnown(first: UnknownValue, hidden: readonly UnknownValue[], known: Sequence): UnknownValue {
  const outline = known.items.length > 0 ? ({ kind: "parts", known } as const) : undefined;
  return { ...first, basis: () => basisOf(tupleValue(hidden)), outline };
}

function counted(blocks: readonly HclValue[], { distinct }: NestedBlock): readonly HclValue[] {
  if (!distinct) return blocks;
  return [
    ...new Map(blocks.map((block, i) => [firstUnknown(block) ? i : elementKey(block), block])).values(),
  ];
}

function writtenBlocks({ body }: Block, name: string): Block[] {
  const attribute = body.attributes.get(name);
  const fromJson = attribute ? asBlocks(attribute) : [];
  if (!fromJson)
    throw mistake(
      "invalid-block",
      `${name} is a block, not an argument`,
      `write ${name} { … }, with no =`,
      attribute,
    );
  const blocks = body.blocks.filter((block) => typeMadeBy(block) === name);
  return fromJson.length === 0 ? blocks : [...fromJson, ...blocks].toSorted((a, b) => a.start - b.start);
}

/** The blocks that a dynamic block makes, or the unknown that hides them. */
function readDynamic(block: Block, schema: BlockSchema, reading: Reading): HclValue[] | UnknownValue {
  const forEach = block.body.attributes.get("for_each");
  const [content, surplus] = blocksOfType(block.body, "content");
  if (!forEach || !content || surplus) {
    const hint = `write dynamic "${typeMadeBy(block)}" { for_each = …, content { … } }`;
    throw mistake("invalid-block", "a dynamic block needs for_each and one content block", hint, block);
  }
  const collection = evaluate(forEach.expression, reading.scope);
  const unknown = unknownKeys(collection);
  if (unknown) return { ...unknownFrom(unknown), basis: bodyBasis(block.body, reading.scope, evaluate) };
  if (!isSequence(collection) && !isMapping(collection)) {
    const message = `for_each needs a collection, but this is ${describeValue(collection)}`;
    throw mistake("invalid-repetition", message, "put one value in brackets, and use [] for none", forEach);
  }
  const { sensitive } = collection;
  return elementsOf(collection).map(([key, item]) => {
    spend(reading.scope.session, STEPS_PER_BLOCK);
    const iterator = pair(markedIf(sensitive, key), markedIf(sensitive, item));
    const scope = withName(reading.scope, iteratorOf(block), iterator);
    return readBlock(content, schema, { ...reading, scope });
  });
}

/** Dynamic blocks inside one another multiply, even when they hold no expression. */
const STEPS_PER_BLOCK = 20;

export function iteratorOf(block: Block): string {
  const iterator = block.body.attributes.get("iterator")?.expression;
  return iterator?.kind === "variable" ? iterator.name : typeMadeBy(block);
}
