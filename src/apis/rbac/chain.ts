import { describeIdentity } from "../../core/identity.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Route } from "./graph.ts";
import type { Proof } from "./holder.ts";
import type { RbacSite } from "./model.ts";
import { describeBinding } from "./wording.ts";

/** One step of a route, in words. */
interface Hop {
  readonly subject: string;
  readonly action: string;
  /** Whom it then acts as. The last hop has none. */
  readonly becomes?: string;
  readonly assumption?: string;
  readonly proof: Proof;
}

export function hopsOf(route: Route): Hop[] {
  const hops: Hop[] = [];
  for (let step: Route | undefined = route; step && hops.length < LIMITS.chainHops; step = step.onward) {
    const { action, assumption, proof } = step.act;
    hops.push({ subject: step.subject.id, action, becomes: step.onward?.subject.id, assumption, proof });
  }
  return hops;
}

export function describeEscalation({ subject, action, becomes, proof: [{ grant, rule }] }: Hop): string {
  const binding = grant.binding.name ? `${describeBinding(grant.binding)} > ` : "";
  return `${subject} ${action}${becomes ? `, and so acts as ${becomes}` : ""} (${binding}${describeIdentity(rule.owner)})`;
}

/** The first rule of a proof that the sources write. */
export function ruleSite(proof: Proof): RbacSite | undefined {
  return proof.find(({ rule }) => rule.site)?.rule.site;
}

/** The first of a proof's bindings that the sources write, at the subject. */
export function grantSite(proof: Proof): RbacSite | undefined {
  return proof.find(({ grant }) => grant.site)?.grant.site;
}
