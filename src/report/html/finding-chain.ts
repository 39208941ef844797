import type { CheckFinding } from "../../model/results/check.ts";
import type { Chain } from "./chain.ts";

/** The rules whose `related` is a route, and where it leads. */
const PRIZES = new Map([
  ["rbac/escalation-path", "cluster-admin"],
  ["rbac/identity-takeover", "further permissions"],
]);

export function chainOfFinding({ rule, related = [] }: CheckFinding): Chain | undefined {
  const prize = PRIZES.get(rule);
  if (!prize || related.length === 0) return undefined;
  return {
    subjects: related.map(({ subject = "" }) => subject),
    prize,
    assumed: related.map(({ assumption }) => assumption !== undefined),
  };
}
