// `--batch`: one JSON question a line.
import type * as z from "zod/mini";
import { errorAt, type Finding } from "../core/finding.ts";
import { parseJson } from "../core/json.ts";
import type { Position } from "../core/origin.ts";
import { findMismatches, mismatchFinding } from "../core/shape.ts";
import type { TextSource } from "../core/text-source.ts";
import type { RuleInfo } from "./rule.ts";

export interface BatchResult {
  /** Questions that cannot be asked. With any, the rest is not shown. */
  readonly mistakes: readonly Finding[];
  /** Each question with its answer. */
  readonly lines?: readonly object[];
  /** An error for each assertion that does not hold, or cannot be shown to. */
  readonly failures?: readonly Finding[];
  readonly unseen?: readonly string[];
  readonly notes?: readonly string[];
}

export interface BatchLine<Line> {
  readonly line: Line;
  readonly at: Position;
}

export function badQuestion(at: Position, message: string, hint: string): Finding {
  return errorAt(at, { rule: "batch/bad-question", message, hint });
}

export function failedAssertion(at: Position, message: string, hint: string): Finding {
  return errorAt(at, { rule: "batch/failed-assertion", message, hint });
}

/** `hint` says how a line is written. */
export function readBatch<Line>(
  source: TextSource,
  shape: z.ZodMiniType<Line>,
  hint: string,
): { questions: BatchLine<Line>[]; mistakes: Finding[] } {
  const [questions, mistakes]: [BatchLine<Line>[], Finding[]] = [[], []];
  for (const [index, written] of source.text.split("\n").entries()) {
    if (written.trim() === "") continue;
    const at = { file: source.positionAt(0).file, line: index + 1, column: 1 };
    const value = parseJson(written);
    const own =
      value === undefined
        ? [badQuestion(at, "this line is not JSON", hint)]
        : findMismatches(shape, value).map((mismatch) => mismatchFinding(mismatch, () => at, "batch"));
    if (own.length === 0) questions.push({ line: value as Line, at });
    mistakes.push(...own);
  }
  if (questions.length + mistakes.length === 0) throw new Error("the batch holds no question");
  return { questions, mistakes };
}

/** What a file of questions, given to `--batch`, can report. */
export const BATCH_RULES: readonly RuleInfo[] = [
  {
    id: "batch/bad-question",
    severity: "error",
    title: "A line of a batch is not a question",
    explanation: "It is not JSON, or its fields do not make up one request.",
    fix: "Write each question as one object on one line.",
  },
  {
    id: "batch/failed-assertion",
    severity: "error",
    title: "A question's answer is not the one that its line asserts",
    explanation:
      "A line with `allowed` is a test. It also fails when the sources are too incomplete to tell.",
    fix: "Change the sources or the assertion.",
  },
  {
    id: "batch/unknown-field",
    severity: "error",
    title: "A question has an unknown field",
    explanation: "Ignoring it would answer a different question.",
    fix: "Correct the spelling, or remove it.",
  },
  {
    id: "batch/wrong-type",
    severity: "error",
    title: "A question's field is missing, or has the wrong type",
    explanation: "The finding says which type it takes.",
    fix: "Add or correct the value.",
  },
  {
    id: "batch/wrong-value",
    severity: "error",
    title: "A question's field has a value that is not allowed",
    explanation: "It is empty, or not one of its choices.",
    fix: "Follow the form that the finding gives.",
  },
];
