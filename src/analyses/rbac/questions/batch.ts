// `can-i --batch`: one JSON question a line, taken literally as a SubjectAccessReview is.
import * as z from "zod/mini";
import { resourceSpelt } from "../../../core/api-resources.ts";
import { errorAt, type Finding } from "../../../core/finding.ts";
import type { Position } from "../../../core/origin.ts";
import { findMismatches, mismatchFinding } from "../../../core/shape.ts";
import type { Value } from "../../../core/value.ts";
import { authorize, type Request } from "../../../apis/rbac/authorize.ts";
import { describeRequest, someOf } from "../../../apis/rbac/wording.ts";
import { vocabularyOf, type View } from "./views.ts";

const text = z.optional(z.string());
const names = z.optional(z.array(z.string()));

/** Strict, because a misspelt `namespace` or `allowed` would quietly turn a test into another one. */
const LINE = z.strictObject({
  user: text,
  groups: names,
  verb: z.string(),
  group: text,
  resource: text,
  subresource: text,
  name: text,
  namespace: text,
  path: text,
  comment: text,
  allowed: z.optional(z.boolean()),
  certain: z.optional(z.boolean()),
  clusters: names,
});

type Line = z.infer<typeof LINE>;

interface Question {
  readonly line: Line;
  readonly at: Position;
}

export function readBatch(file: string, content: string): { questions: Question[]; findings: Finding[] } {
  const questions: Question[] = [];
  const findings: Finding[] = [];
  for (const [index, written] of content.split("\n").entries()) {
    if (written.trim() === "") continue;
    const at = { file, line: index + 1, column: 1 };
    const value = parsed(written);
    const mistakes = mistakesIn(value, at);
    if (mistakes.length === 0) questions.push({ line: value as Line, at });
    findings.push(...mistakes);
  }
  return { questions, findings };
}

function parsed(written: string): Value | undefined {
  try {
    return JSON.parse(written) as Value;
  } catch {
    return undefined;
  }
}

function mistakesIn(value: Value | undefined, at: Position): Finding[] {
  const refuse = (message: string, hint: string): Finding[] => [
    errorAt(at, { rule: "batch/bad-question", message, hint }),
  ];
  if (value === undefined)
    return refuse("this line is not JSON", "write each question as one object on one line");
  const mismatches = findMismatches(LINE, value);
  if (mismatches.length > 0)
    return mismatches.map((mismatch) => mismatchFinding(mismatch, () => at, "batch"));
  const { user, groups = [], resource, path } = value as Line;
  if (!user && groups.length === 0)
    return refuse("this question is about nobody", "give user, groups or both");
  return Boolean(resource) === Boolean(path)
    ? refuse("a question has a resource or a path", "give one of the two")
    : [];
}

function requestOf({
  verb,
  path,
  group = "",
  resource = "",
  subresource = "",
  name = "",
  namespace = "",
}: Line): Request {
  return path ? { verb, path } : { verb, group, resource, subresource, name, namespace };
}

/** Each question with its answer, and an error for each assertion that does not hold or cannot be shown to. */
export function answerBatch(
  views: readonly View[],
  questions: readonly Question[],
): { lines: Line[]; failures: Finding[] } {
  const isComplete = views.every(({ complete }) => complete);
  const failures: Finding[] = [];
  const lines = questions.map(({ line, at }) => {
    const { allowed: expected, certain: _certain, clusters: _clusters, ...question } = line;
    const [caller, request] = [{ user: line.user ?? "", groups: line.groups ?? [] }, requestOf(line)];
    const allowing = views.filter(({ rbac }) => authorize(rbac, caller, request).allowed);
    const allowed = allowing.length > 0;
    const certain = allowed || isComplete;
    if (expected !== undefined && (expected !== allowed || !certain)) {
      const asked = `${caller.user || someOf(caller.groups)} to ${describeRequest(request)}`;
      failures.push(failure(at, asked, allowing, certain));
    }
    const clusters = allowing.flatMap(({ destination }) => destination.clusters);
    return {
      ...question,
      allowed,
      ...(certain ? {} : { certain }),
      ...(clusters.length > 0 ? { clusters } : {}),
    };
  });
  return { lines, failures };
}

/** Questions are literal, so an assertion that `secret`, or `deployments` without its group, is denied tests nothing. */
export function slipsIn(views: readonly View[], questions: readonly Question[]): string[] {
  const { resources } = vocabularyOf(views);
  return questions.flatMap(({ line: { allowed, group = "", resource = "" }, at }) => {
    if (allowed !== false || resources.some((one) => one.plural === resource && one.group === group))
      return [];
    const meant = resourceSpelt(resources, group ? `${resource}.${group}` : resource);
    if (!meant) return [];
    const spelling = JSON.stringify({ group: meant.group, resource: meant.plural });
    return `${at.file}:${at.line} denies a request that nobody makes; did you mean ${spelling}?`;
  });
}

function failure(at: Position, asked: string, allowing: readonly View[], isCertain: boolean): Finding {
  const rule = "batch/failed-assertion";
  if (!isCertain) {
    const message = `the sources are incomplete, so it is unknown whether they allow ${asked}`;
    return errorAt(at, { rule, message, hint: "fleetward check names what is unknown" });
  }
  const where = someOf(allowing.map(({ destination }) => destination.label));
  const message = where ? `${where} allows ${asked}` : `nothing allows ${asked}`;
  return errorAt(at, {
    rule,
    message,
    hint: "change the binding or the assertion; fleetward who-can shows the grants",
  });
}
