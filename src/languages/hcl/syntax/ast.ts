import type { Span } from "../values/place.ts";
import type { HclValue } from "../values/value.ts";

export interface Body extends Span {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
}

/** Starts at its name. */
export interface Attribute extends Span {
  readonly name: string;
  readonly expression: Expression;
}

export interface Block extends Span {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
}

export type Expression =
  | Literal
  | Variable
  | Traversal
  | TupleExpression
  | ObjectExpression
  | Template
  | Call
  | Unary
  | Operation
  | Conditional
  | ForExpression
  | Group;

/** A number, bool, null, or string without interpolation. */
export interface Literal extends Span {
  readonly kind: "literal";
  readonly value: HclValue;
}

export interface Variable extends Span {
  readonly kind: "variable";
  readonly name: string;
}

export interface Traversal extends Span {
  readonly kind: "traversal";
  readonly target: Expression;
  readonly steps: readonly TraversalStep[];
}

export type TraversalStep = Span &
  (
    | { readonly kind: "attribute"; readonly name: string }
    | { readonly kind: "index"; readonly key: Expression }
    | { readonly kind: "splat"; readonly each: readonly TraversalStep[] }
  );

interface TupleExpression extends Span {
  readonly kind: "tuple";
  readonly items: readonly Expression[];
}

export interface ObjectExpression extends Span {
  readonly kind: "object";
  /** A bare key is a string literal here. Repeated keys are all kept. */
  readonly items: readonly { readonly key: Expression; readonly value: Expression }[];
}

export interface Template extends Span {
  readonly kind: "template";
  readonly parts: readonly TemplatePart[];
}

export type TemplatePart = TemplateText | Interpolation | IfDirective | ForDirective;

/** Its characters lie one for one in the source, from `start`. */
interface TemplateText extends Span {
  readonly kind: "text";
  readonly text: string;
}

export interface Interpolation extends Span {
  readonly kind: "interpolation";
  readonly expression: Expression;
}

export interface IfDirective extends Span {
  readonly kind: "if";
  readonly condition: Expression;
  readonly whenTrue: readonly TemplatePart[];
  readonly whenFalse: readonly TemplatePart[];
}

export interface Loop {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

export interface ForDirective extends Span, Loop {
  readonly kind: "for";
  readonly body: readonly TemplatePart[];
}

export interface Call extends Span {
  readonly kind: "call";
  /** With its namespace, such as `provider::kubernetes::manifest_decode`. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** Whether `...` follows the last argument. */
  readonly expands: boolean;
}

export interface Unary extends Span {
  readonly kind: "unary";
  readonly operator: "-" | "!";
  readonly operand: Expression;
}

export type Operator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

/** Operators applied from the left. They are a list, so that a long chain is not a deep tree. */
export interface Operation extends Span {
  readonly kind: "operation";
  readonly first: Expression;
  readonly rest: readonly { readonly operator: Operator; readonly operand: Expression }[];
}

export interface Conditional extends Span {
  readonly kind: "conditional";
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

export interface ForExpression extends Span, Loop {
  readonly kind: "for";
  /** Present when the result is an object. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly groups: boolean;
  readonly condition: Expression | undefined;
}

/** Parentheses, or a template that is exactly one interpolation. */
interface Group extends Span {
  readonly kind: "group";
  readonly inner: Expression;
}
