// Digests of what is known of an unknown value. While one stays the same, so does the value, as far as the
// sources decide it. Each is undefined where that cannot be promised, or would rest on a sensitive value.
import { createHash } from "node:crypto";
import type { Body, Expression } from "../syntax/ast.ts";
import { callsOf, referencesOf } from "../syntax/references.ts";
import { syntaxKey } from "../syntax/syntax-key.ts";
import { HclError } from "../values/errors.ts";
import { elementKey } from "../values/sets.ts";
import { sortedEntries } from "../values/types.ts";
import {
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  type HclValue,
  type UnknownValue,
} from "../values/value.ts";
import { descend, type Evaluate, type Scope } from "./scope.ts";

export type Basis = string | undefined;

export function joinedBasis(parts: readonly Basis[]): Basis {
  if (parts.includes(undefined)) return undefined;
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

export function basisOf(value: HclValue): Basis {
  if (value.kind === "unknown") return value.basis?.();
  if (!firstUnknown(value)) return holdsSensitive(value) ? undefined : joinedBasis([elementKey(value)]);
  if (value.sensitive) return undefined;
  if (isSequence(value)) return joinedBasis(value.items.map(basisOf));
  const entries = isMapping(value) ? sortedEntries(value.entries) : [];
  return joinedBasis(entries.flatMap(([key, part]) => [key, basisOf(part)]));
}

/** Works a basis out when it is first asked for. A circle, or a limit, leaves none. */
function lazyBasis({ session }: Scope, parts: () => Basis[]): () => Basis {
  let basis: Basis;
  let isStarted = false;
  return () => {
    if (isStarted) return basis;
    isStarted = true;
    const { depth } = session;
    try {
      descend(session);
      basis = joinedBasis(parts());
    } catch (error) {
      if (!(error instanceof HclError)) throw error;
    } finally {
      session.depth = depth;
    }
    return basis;
  };
}

/** Notes the expression that gave an unknown. Evaluation stops at the first unknown, so its inputs are asked anew. */
export function withBasis(
  value: UnknownValue,
  node: Expression,
  scope: Scope,
  evaluate: Evaluate,
): UnknownValue {
  const inner = (): Basis => (value.basis ? value.basis() : value.cause.address);
  return {
    ...value,
    basis: lazyBasis(scope, () => [syntaxKey(node), inner(), ...inputs(node, scope, evaluate, node)]),
  };
}

/** These only name things. */
const NAMING = new Set(["depends_on", "provider", "providers", "lifecycle", "iterator"]);

/** For a block that is not evaluated: what it says, and the values that it refers to. */
export function bodyBasis(body: Body, scope: Scope, evaluate: Evaluate): () => Basis {
  const within = ({ attributes, blocks }: Body): Basis[] => [
    ...sortedEntries(attributes).flatMap(([name, { expression }]) =>
      NAMING.has(name) ? [] : inputs(expression, scope, evaluate),
    ),
    ...blocks.flatMap((block) => (NAMING.has(block.type) ? [] : within(block.body))),
  ];
  return lazyBasis(scope, () => [syntaxKey(body), ...within(body)]);
}

const READS_FILES = /^(core::)?(file|templatefile)/;

/** `done` is a part whose basis is counted already. */
function inputs(expression: Expression, scope: Scope, evaluate: Evaluate, done?: Expression): Basis[] {
  const references = referencesOf(expression).map(({ node }) => fixedStart(node));
  const reads = callsOf(expression).filter(({ name }) => READS_FILES.test(name));
  return [
    ...references.filter((node) => node !== done).map((node) => referred(node, scope, evaluate)),
    ...reads.filter((call) => call !== done).map((call) => basisOf(evaluate(call, scope))),
  ];
}

/** A reference up to its first computed index. */
function fixedStart(node: Expression): Expression {
  if (node.kind !== "traversal") return node;
  const end = node.steps.findIndex(
    (step) => step.kind === "splat" || (step.kind === "index" && step.key.kind !== "literal"),
  );
  return end < 0 ? node : { ...node, steps: node.steps.slice(0, end) };
}

function referred(node: Expression, scope: Scope, evaluate: Evaluate): Basis {
  try {
    return basisOf(evaluate(node, scope));
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    // Such as the iterator of a dynamic block, whose collection is among the inputs.
    if (error.problem.rule === "terraform/undeclared-reference") return "";
    // Such as a missing attribute inside try(): the value that lacks it decides.
    if (error.fatal || node.kind !== "traversal" || node.steps.length === 0) throw error;
    return referred({ ...node, steps: node.steps.slice(0, -1) }, scope, evaluate);
  }
}
