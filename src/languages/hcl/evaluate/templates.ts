import type { ForDirective, IfDirective, Interpolation, Template, TemplatePart } from "../syntax/ast.ts";
import { TextBuilder } from "../values/text.ts";
import { STRING } from "../values/types.ts";
import { markedIf, unknownFrom, type HclValue, type UnknownValue } from "../values/value.ts";
import { runLoop } from "./loops.ts";
import { required } from "./operands.ts";
import { descend, spend, spendOn, type Evaluate, type Scope } from "./scope.ts";

interface Output {
  readonly text: TextBuilder;
  readonly evaluate: Evaluate;
  sensitive: boolean | undefined;
  unknown: UnknownValue | undefined;
}

/** Text with a structure of its own, such as encoded JSON or a block of lines. */
const STRUCTURED = /^[[{]|\n/;

export function evaluateTemplate(node: Template, scope: Scope, evaluate: Evaluate): HclValue {
  const output: Output = { text: new TextBuilder(), evaluate, sensitive: false, unknown: undefined };
  render(node.parts, scope, output);
  const result = output.unknown ? unknownFrom(output.unknown, STRING) : output.text.finish(node);
  spendOn(scope.session, [result]);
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
  const value = required(output.evaluate(expression, scope), "string", "the interpolated value", expression);
  output.sensitive ||= value.sensitive;
  if (value.kind === "unknown") output.unknown ??= value;
  else if (value.locate && STRUCTURED.test(value.value)) output.text.append(value);
  else output.text.writeAt(value.value, part);
}

function choose(part: IfDirective, scope: Scope, output: Output): void {
  const condition = required(output.evaluate(part.condition, scope), "bool", "the condition", part.condition);
  output.sensitive ||= condition.sensitive;
  if (condition.kind === "unknown") output.unknown ??= condition;
  else render(condition.value ? part.whenTrue : part.whenFalse, scope, output);
}

function repeat(part: ForDirective, scope: Scope, output: Output): void {
  const collection = output.evaluate(part.collection, scope);
  output.sensitive ||= collection.sensitive;
  const hidden = runLoop(part, collection, scope, (inner) => render(part.body, inner, output));
  output.unknown ??= hidden;
}
