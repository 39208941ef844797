// Mistakes that lie in how a rule's fields go together.
import { isList, listAt, type ValueMap } from "../../core/value.ts";
import type { FirewallRule } from "./model.ts";
import { isWritten, type Flaw } from "./spec-fields.ts";

export const SOURCE_FIELDS = ["sourceRanges", "sourceTags", "sourceServiceAccounts"];

const MOST_ITEMS = {
  sourceRanges: 5000,
  destinationRanges: 5000,
  sourceTags: 30,
  targetTags: 70,
  sourceServiceAccounts: 10,
  targetServiceAccounts: 10,
};

/** Whether a rule lets everyone in only because it names no source. */
export function isOpenByOmission({ allows, direction, source }: FirewallRule): boolean {
  const hasSource = SOURCE_FIELDS.some((field) => listAt(source.object, "spec", field).length > 0);
  return allows && direction === "INGRESS" && !hasSource;
}

export function* checkRuleCombinations(spec: ValueMap, rule: FirewallRule, families: number): Iterable<Flaw> {
  const has = (field: string): boolean => isWritten(spec[field]);
  if (has("allow") === has("deny")) yield actionFlaw(has("allow"));
  const account = ["sourceServiceAccounts", "targetServiceAccounts"].find(has);
  if (account && (has("sourceTags") || has("targetTags"))) {
    const message = "one rule cannot use both tags and service accounts";
    yield {
      kind: "invalid-selector",
      path: ["spec", account],
      message,
      hint: "use one of the two at both ends",
    };
  }
  if (families > 1) {
    const path = ["spec", has("sourceRanges") ? "sourceRanges" : "destinationRanges"];
    const message = "one rule cannot hold both IPv4 and IPv6 ranges";
    yield { kind: "invalid-range", path, message, hint: "write a rule for each family" };
  }
  for (const [field, most] of Object.entries(MOST_ITEMS)) {
    if (listAt(spec, field).length <= most) continue;
    const message = `${field} has more than the ${most} items that a rule may have`;
    yield {
      kind: "too-many",
      path: ["spec", field],
      message,
      hint: "split it into several rules",
      isFatal: true,
    };
  }
  yield* rule.direction === "EGRESS" ? egressFlaws(has) : ingressFlaws(spec, rule, has);
}

function actionFlaw(hasBoth: boolean): Flaw {
  return {
    kind: "invalid-rule",
    path: hasBoth ? ["spec", "deny"] : ["spec"],
    message: hasBoth ? "one rule cannot both allow and deny" : "this rule has neither allow nor deny",
    hint: hasBoth ? "write two rules" : "list at least one protocol under one of the two",
    isFatal: true,
  };
}

function egressFlaws(has: (field: string) => boolean): Flaw[] {
  return ["sourceTags", "sourceServiceAccounts"].filter(has).map((field) => ({
    kind: "invalid-selector",
    path: ["spec", field],
    message: `an egress rule cannot have ${field}`,
    hint: `choose the sending instances with ${field.replace("source", "target")}`,
    isFatal: true,
  }));
}

function* ingressFlaws(spec: ValueMap, rule: FirewallRule, has: (field: string) => boolean): Iterable<Flaw> {
  if (rule.allows && rule.priority === 65_535) {
    const message = "an ingress allow at priority 65535 ties with the implied deny, and may never apply";
    yield { kind: "last-priority", path: ["spec", "priority"], message, hint: "use 65534 or lower" };
  }
  if (SOURCE_FIELDS.some(has)) return;
  const everyone = rule.sources[4].length > 0 ? "0.0.0.0/0" : "::/0";
  const hint = `name its sources, or write sourceRanges: ["${everyone}"] if everyone is meant`;
  const empty = SOURCE_FIELDS.find((field) => isList(spec[field]));
  if (empty) {
    const message = `${empty} is empty and there is no other source, which would match every address`;
    yield { kind: "empty-source", path: ["spec", empty], message, hint };
  } else {
    const message = `the ingress rule ${rule.name} has no source, so it matches ${everyone}`;
    yield { kind: "no-source", path: ["spec"], message, hint };
  }
}
