import type { ForDirective, IfDirective, Interpolation, Template, TemplatePart } from "../syntax/ast.ts";
import { embedded, markFor, sketched, sketchOf } from "../values/sketch.ts";
import { TextBuilder } from "../values/text.ts";
import { STRING } from "../values/types.ts";
import {
  markedIf,
  stringValue,
  unknownFrom,
  type HclValue,
  type StringValue,
  type UnknownValue,
} from "../values/value.ts";
import { runLoop } from "./loops.ts";
import { required } from "./operands.ts";
import { descend, spend, spendOn, type Evaluate, type Scope } from "./scope.ts";

interface Output {
  readonly text: TextBuilder;
  readonly evaluate: Evaluate;
  sensitive: boolean | undefined;
  unknown: UnknownValue | undefined;
  /** The unknown pieces. Absent once a directive is unknown, since the rest of the text then says too little. */
  holes: UnknownValue[] | undefined;
}

/** Text with a structure of its own, such as encoded JSON or a block of lines. */
const STRUCTURED = /^[[{]|\n/;

export function evaluateTemplate(node: Template, scope: Scope, evaluate: Evaluate): HclValue {
  const output: Output = {
    text: new TextBuilder(),
    evaluate,
    sensitive: false,
    unknown: undefined,
    holes: [],
  };
  render(node.parts, scope, output);
  const { unknown, holes } = output;
  const text = output.text.finish(node);
  const result = unknown ? (holes ? sketched(unknown, text, holes) : unknownFrom(unknown, STRING)) : text;
  spendOn(scope.session, [text]);
  return markedIf(output.sensitive, result);
}

function render(parts: readonly TemplatePart[], scope: Scope, output: Output): void {
  spend(scope.session, parts.length);
  descend(scope.session);
  try {
    for (const part of parts) {
      if (part.kind === "text") output.text.copy(part.text, part.source.positionAt, part.start);
      else if (part.kind === "interpolation") interpolate(part, scope, output);
      else if (part.kind === "if") choose(part, scope, output);
      else repeat(part, scope, output);
    }
  } finally {
    scope.session.depth--;
  }
}

function interpolate(part: Interpolation, scope: Scope, output: Output): void {
  const { expression } = part;
  const given = output.evaluate(expression, scope);
  const value = required(given, "string", "the interpolated value", expression);
  output.sensitive ||= value.sensitive;
  if (value.kind === "unknown") output.unknown ??= value;
  const piece = value.kind === "unknown" ? standIn(given as UnknownValue, output.holes ?? []) : value;
  if (piece.locate && STRUCTURED.test(piece.value)) output.text.append(piece);
  else output.text.writeAt(piece.value, part);
}

function standIn(unknown: UnknownValue, holes: UnknownValue[]): StringValue {
  const sketch = sketchOf(unknown);
  return sketch ? embedded(sketch, holes) : stringValue(markFor(unknown, holes));
}

function giveUp(output: Output, unknown: UnknownValue): void {
  output.unknown ??= unknown;
  output.holes = undefined;
}

function choose(part: IfDirective, scope: Scope, output: Output): void {
  const condition = required(output.evaluate(part.condition, scope), "bool", "the condition", part.condition);
  output.sensitive ||= condition.sensitive;
  if (condition.kind === "unknown") giveUp(output, condition);
  else render(condition.value ? part.whenTrue : part.whenFalse, scope, output);
}

function repeat(part: ForDirective, scope: Scope, output: Output): void {
  const collection = output.evaluate(part.collection, scope);
  output.sensitive ||= collection.sensitive;
  const hidden = runLoop(part, collection, scope, (inner) => render(part.body, inner, output));
  if (hidden) giveUp(output, hidden);
}
