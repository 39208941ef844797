// `can-i --batch`: one JSON question a line, taken literally as a SubjectAccessReview is.
import * as z from "zod/mini";
import { viewsOf, vocabularyOf, type AccessView } from "../../../apis/rbac/answers.ts";
import { resourceSpelt } from "../../../core/api-resources.ts";
import type { Finding } from "../../../core/finding.ts";
import type { Position } from "../../../core/origin.ts";
import type { TextSource } from "../../../core/text-source.ts";
import { inWords } from "../../../core/words.ts";
import { describeRequest, type AccessRequest } from "../../../model/access.ts";
import {
  badQuestion,
  failedAssertion,
  readBatch,
  type BatchLine,
  type BatchResult,
} from "../../../model/batch.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { answerOn, overall } from "./dependence.ts";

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

type Question = BatchLine<Line>;

export function canIBatch(fleet: Fleet, source: TextSource): BatchResult {
  const read = readBatch(source, LINE, "write each question as one object on one line");
  const { questions } = read;
  const mistakes = [...read.mistakes, ...questions.flatMap(mistakesIn)];
  if (mistakes.length > 0) return { mistakes };
  const views = viewsOf(fleet);
  return { mistakes, ...answerAll(views, questions), notes: misspellingsIn(views, questions) };
}

function mistakesIn({ line: { user, groups = [], resource, path }, at }: Question): Finding[] {
  if (!user && groups.length === 0)
    return [badQuestion(at, "this question is about nobody", "give user, groups or both")];
  return Boolean(resource) === Boolean(path)
    ? [badQuestion(at, "a question has a resource or a path", "give one of the two")]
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
}: Line): AccessRequest {
  return path ? { verb, path } : { verb, group, resource, subresource, name, namespace };
}

function answerAll(
  views: readonly AccessView[],
  questions: readonly Question[],
): { lines: Line[]; failures: Finding[]; unseen: string[] } {
  const unseen = new Set(views.flatMap(({ notes }) => notes));
  const failures: Finding[] = [];
  const lines = questions.map(({ line, at }) => {
    const { allowed: expected, certain: _certain, clusters: _clusters, ...question } = line;
    const [caller, request] = [{ user: line.user ?? "", groups: line.groups ?? [] }, requestOf(line)];
    const answers = views.map((view) => answerOn(view, caller, request));
    const allowing = views.filter((_, index) => answers[index]?.allowed);
    const { allowed, certain } = overall(answers);
    for (const gap of certain ? [] : answers.flatMap((answer) => answer.unseen)) unseen.add(gap);
    if (expected !== undefined && (expected !== allowed || !certain)) {
      const asked = `${caller.user || inWords(caller.groups)} to ${describeRequest(request)}`;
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
  return { lines, failures, unseen: [...unseen] };
}

/** Questions are literal, so an assertion that `secret`, or `deployments` without its group, is denied tests nothing. */
function misspellingsIn(views: readonly AccessView[], questions: readonly Question[]): string[] {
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

function failure(at: Position, asked: string, allowing: readonly AccessView[], isCertain: boolean): Finding {
  if (!isCertain) {
    const message = `the sources are incomplete, so it is unknown whether they allow ${asked}`;
    return failedAssertion(at, message, "fleetward check names what is unknown");
  }
  const where = inWords(allowing.map(({ destination }) => destination.label));
  const message = where ? `${where} allows ${asked}` : `nothing allows ${asked}`;
  return failedAssertion(
    at,
    message,
    "change the binding or the assertion; fleetward who-can shows the grants",
  );
}
