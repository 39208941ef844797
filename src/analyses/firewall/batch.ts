// `reach --batch`: one JSON question a line.
import * as z from "zod/mini";
import type { Endpoint, Question } from "../../apis/compute-firewall/question.ts";
import { addressesOf, parseRange } from "../../core/addresses.ts";
import type { Finding } from "../../core/finding.ts";
import type { Position } from "../../core/origin.ts";
import { badQuestion, failedAssertion, readBatch } from "../../model/batch.ts";
import type { Answerer } from "../../model/questions.ts";
import type { ReachResult } from "../../model/results/reach.ts";
import { labelsOfInstance } from "../../model/traffic.ts";
import { answer, askableNetworks, chooseNetworks, serviceOf } from "./reach.ts";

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

const HINT = 'write each question on one line, as {"protocol":"tcp","port":22,"source":{"ip":"203.0.113.7"}}';

export const reachBatch: Answerer<"reach --batch"> = (fleet, { source, network, clusters }) => {
  const sets = chooseNetworks(askableNetworks(fleet, clusters), network);
  const { questions, mistakes } = readBatch(source, LINE, HINT);
  const asked = questions.flatMap(({ line, at }) => {
    try {
      return { line, at, result: answer(chooseNetworks(sets, line.network), questionOf(line)) };
    } catch (error) {
      mistakes.push(badQuestion(at, (error as Error).message, HINT));
      return [];
    }
  });
  return {
    mistakes,
    lines: asked.map(({ line, result }) => answered(line, result)),
    failures: asked.flatMap(({ line, result, at }) => failureOf(line, result, at)),
    unseen: asked.flatMap(({ result }) => result.networks.flatMap(({ unseen }) => unseen)),
  };
};

function questionOf({ direction = "INGRESS", protocol, port, source, destination }: Line): Question {
  return {
    from: endpointOf(source),
    to: endpointOf(destination),
    services: serviceOf(port === undefined || port === null ? String(protocol) : `${protocol}/${port}`),
    directions: [direction],
  };
}

function endpointOf(end: z.infer<typeof END> = {}): Endpoint {
  const range = end.ip === undefined ? undefined : parseRange(end.ip);
  if (end.ip !== undefined && !range) throw new Error(`"${end.ip}" is not an address or a CIDR range`);
  return { addresses: range && addressesOf([range]), labels: labelsOfInstance(end), isInstance: true };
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
  if (!result.certain) {
    const message = "it is unknown whether this traffic is allowed";
    return [failedAssertion(at, message, "fleetward reach, asked the same question, says what is unknown")];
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
  return [failedAssertion(at, message, "change the rule or the assertion")];
}
