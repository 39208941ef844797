import type { CheckFinding } from "../check/result.ts";
import type { Chain } from "./chain.ts";

/** The rules whose `related` is a route, and where it leads. */
const PRIZES = new Map([
  ["rbac/escalation-path", "cluster-admin"],
  ["rbac/identity-takeover", "further permissions"],
]);

const HANDOVER = ", and so acts as ";

/**
 * A finding has its hops only in words. Each starts with its subject, whose name may hold spaces, so the
 * subject is what the hop has in common with the sentence that introduced it.
 */
export function chainOfFinding({ rule, message, related = [] }: CheckFinding): Chain | undefined {
  const prize = PRIZES.get(rule);
  if (!prize || related.length === 0) return undefined;
  const introductions = [message, ...related.map((hop) => hop.message.split(HANDOVER)[1] ?? "")];
  const subjects = related.map((hop, i) => sharedWords(hop.message, introductions[i] ?? ""));
  if (subjects.includes("")) return undefined;
  return { subjects, prize, assumed: related.map(({ assumption }) => assumption !== undefined) };
}

function sharedWords(sentence: string, other: string): string {
  let length = 0;
  while (length < sentence.length && sentence[length] === other[length]) length++;
  return sentence.slice(0, Math.max(sentence.lastIndexOf(" ", length), 0));
}
