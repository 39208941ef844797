import type { GoValue } from "../values/value.ts";

/** Every `at` is an offset in the template's text. */
export type Node =
  | Text
  | ActionNode
  | Branch
  | Invocation
  | { readonly kind: "break" | "continue"; readonly at: number };

export interface Text {
  readonly kind: "text";
  readonly at: number;
  readonly bytes: string;
}

export interface ActionNode {
  readonly kind: "action";
  readonly at: number;
  readonly pipeline: Pipeline;
}

export interface Branch {
  readonly kind: "if" | "with" | "range";
  readonly at: number;
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export interface Invocation {
  readonly kind: "template";
  readonly at: number;
  readonly name: string;
  readonly pipeline: Pipeline | undefined;
}

export interface Pipeline {
  readonly kind: "pipeline";
  readonly at: number;
  readonly variables: readonly string[];
  /** `=` rather than `:=`. */
  readonly isAssignment: boolean;
  readonly commands: readonly Command[];
}

export type Command = readonly [Operand, ...Operand[]];

export type Operand =
  | Pipeline
  | Constant
  | NamedNode<"function">
  | NamedNode<"variable">
  | { readonly kind: "dot"; readonly at: number }
  | { readonly kind: "fields"; readonly at: number; readonly of: Operand; readonly names: readonly string[] };

export interface NamedNode<Kind> {
  readonly kind: Kind;
  readonly at: number;
  readonly name: string;
}

/** Constants have no type until they are used, so `1.0` can be passed as an `int`. */
export interface Constant {
  readonly kind: "constant";
  readonly at: number;
  /** What it is where any type will do. `nil` is null, and an integer too large for `int` undefined. */
  readonly value: GoValue;
  readonly asInt?: bigint;
  readonly asFloat?: number;
}

export interface GoTemplate {
  readonly nodes: readonly Node[];
  readonly definitions: ReadonlyMap<string, readonly Node[]>;
}
