// `reach --batch`: one JSON question a line.
import * as z from "zod/mini";
import { errorAt, type Finding } from "../../core/finding.ts";
import type { Position } from "../../core/origin.ts";
import { findMismatches, mismatchFinding } from "../../core/shape.ts";
import type { TextSource } from "../../core/text-source.ts";
import type { Value } from "../../core/value.ts";
import { addressesOf, parseRange } from "../../apis/compute-firewall/addresses.ts";
import type { Span } from "../../apis/compute-firewall/intervals.ts";
import type { Endpoint, Question } from "../../apis/compute-firewall/question.ts";
import { parseService } from "../../apis/compute-firewall/services.ts";
import { labelsOf } from "../../apis/compute-firewall/traffic/flow.ts";
import type { ReachResult } from "../../report/reach.ts";
import { answer, chooseNetworks, type Askable } from "./reach.ts";

const text = z.optional(z.string());
const END = z.strictObject({ ip: text, tags: z.optional(z.array(z.string())), serviceAccount: text });

/** Strict, because a misspelt `port` or `allowed` would quietly turn a test into another one. */
const LINE = z.strictObject({
  network: text,
  direction: z.optional(z.enum(["INGRESS", "EGRESS"])),
  protocol: z.union([z.string(), z.number()], 'give a protocol, such as "tcp"'),
  port: z.nullish(z.union([z.string(), z.number()], 'write a port as 22, or a range as "20-80"')),
  source: z.optional(END),
  destination: z.optional(END),
  comment: text,
  allowed: z.nullish(z.boolean()),
  // What an answer adds, so that answers can be kept as tests.
  verdict: text,
  certain: z.optional(z.boolean()),
  rules: z.optional(z.array(z.unknown())),
});

type Line = z.infer<typeof LINE>;

export interface BatchResult {
  readonly lines: readonly Line[];
  /** Questions that cannot be asked. */
  readonly mistakes: readonly Finding[];
  readonly failures: readonly Finding[];
  readonly unseen: ReadonlySet<string>;
}

export function answerBatch(sets: readonly Askable[], source: TextSource): BatchResult {
  const [lines, mistakes, failures]: [Line[], Finding[], Finding[]] = [[], [], []];
  const unseen = new Set<string>();
  for (const [index, written] of source.text.split("\n").entries()) {
    if (written.trim() === "") continue;
    const at = { ...source.positionAt(0), line: index + 1 };
    const asked = ask(sets, written, at);
    if (Array.isArray(asked)) {
      mistakes.push(...asked);
      continue;
    }
    lines.push(answered(asked.line, asked.result));
    failures.push(...failureOf(asked.line, asked.result, at));
    for (const gap of asked.result.networks.flatMap((network) => network.unseen)) unseen.add(gap);
  }
  return { lines, mistakes, failures, unseen };
}

function ask(
  sets: readonly Askable[],
  written: string,
  at: Position,
): { line: Line; result: ReachResult } | Finding[] {
  try {
    const value = JSON.parse(written) as Value;
    const mismatches = findMismatches(LINE, value);
    if (mismatches.length > 0)
      return mismatches.map((mismatch) => mismatchFinding(mismatch, () => at, "batch"));
    const line = value as Line;
    return { line, result: answer(chooseNetworks(sets, line.network), questionOf(line)) };
  } catch (error) {
    const message = error instanceof SyntaxError ? "this line is not JSON" : (error as Error).message;
    const hint =
      'write each question on one line, as {"protocol":"tcp","port":22,"source":{"ip":"203.0.113.7"}}';
    return [errorAt(at, { rule: "batch/bad-question", message, hint })];
  }
}

function questionOf({ direction = "INGRESS", protocol, port, source, destination }: Line): Question {
  return {
    from: endpointOf(source),
    to: endpointOf(destination),
    services: serviceOf(port === undefined || port === null ? String(protocol) : `${protocol}/${port}`),
    directions: [direction],
  };
}

/** Throws if the text is no service. */
export function serviceOf(written: string): Span {
  const span = parseService(written);
  if (span) return span;
  throw new Error(
    `"${written}" is not a protocol with optional ports, such as tcp/22, udp/5000-5100 or icmp`,
  );
}

function endpointOf(end: z.infer<typeof END> = {}): Endpoint {
  const range = end.ip === undefined ? undefined : parseRange(end.ip);
  if (end.ip !== undefined && !range) throw new Error(`"${end.ip}" is not an address or a CIDR range`);
  return { addresses: range && addressesOf([range]), labels: labelsOf(end), isInstance: true };
}

function answered(line: Line, { allowed, verdict, certain, networks }: ReachResult): Line {
  const deciding = networks.flatMap(({ parts }) =>
    parts.flatMap(({ decisions }) => decisions.flatMap(({ rules }) => rules)),
  );
  const rules = [...new Map(deciding.map((rule) => [JSON.stringify(rule), rule])).values()];
  return { ...line, allowed, verdict, certain, rules };
}

function failureOf(line: Line, result: ReachResult, at: Position): Finding[] {
  if (typeof line.allowed !== "boolean") return [];
  const wanted = !line.allowed ? "denied" : line.verdict === "partly" ? "partly" : "allowed";
  if (result.verdict === wanted && result.certain) return [];
  const rule = "batch/failed-assertion";
  if (!result.certain) {
    const message = "it is unknown whether this traffic is allowed";
    return [
      errorAt(at, { rule, message, hint: "fleetward reach, asked the same question, says what is unknown" }),
    ];
  }
  const names = result.networks.flatMap(({ parts }) =>
    parts
      .filter(({ allowed }) => wanted === "partly" || allowed !== line.allowed)
      .flatMap(({ decisions }) =>
        decisions.map(({ rules: [first] }) =>
          first ? `${first.name} (${first.file}:${first.line})` : "the implied rule",
        ),
      ),
  );
  const outcome =
    result.verdict === "partly" ? `partly ${line.allowed ? "denied" : "allowed"}` : result.verdict;
  const message = `this traffic is ${outcome}${names[0] ? ` by ${names[0]}` : ""}`;
  return [errorAt(at, { rule, message, hint: "change the rule or the assertion" })];
}
