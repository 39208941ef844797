import { carrierOf } from "../../../apis/ocm/delivered.ts";
import { appliedObjects } from "../../../apis/ocm/fragments.ts";
import { describeObject } from "../../../core/identity.ts";
import { clashes, disagreement } from "../../../model/clashes.ts";
import { describeHop, type Placed } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import type { Received } from "./arrival.ts";
import { dependenciesOf, targetOf } from "./dependencies.ts";

export const contradiction: Rule<Received> = {
  id: "policy/contradiction",
  severity: "error",
  title: "Policies contradict each other on one cluster",
  explanation:
    "One requires an object that another forbids, or they require different values; the other side may also be a plain manifest. `musthave` fragments that fit together are fine. When both sides act they undo each other for ever; when one only informs it can never be compliant, which is a warning. Templated values, and policies that are switched by a `NonCompliant` dependency, are not judged.",
  fix: "Make the two agree, or place them on different clusters.",
  nist: ["CM-6"],
  *check({ objects, policies }) {
    if (!objects.some(({ via }) => via)) return;
    const switches = policies.flatMap(dependenciesOf).filter(({ compliance }) => compliance !== "Compliant");
    const switched = new Set(switches.flatMap((each) => [`Policy ${each.source.name}`, targetOf(each)]));
    const steady = objects.filter(
      (placed) =>
        !switched.has(`Policy ${placed.via?.name}`) &&
        !switched.has(`ConfigurationPolicy ${carrierOf(placed)?.template}`),
    );
    for (const [other, source] of clashes(steady, contradict)) {
      const acts = [other, source].every((placed) => carrierOf(placed)?.remediationAction !== "inform");
      const hint = "make the two agree, or place them on different clusters";
      yield { ...describeClash(other, source), hint, severity: acts ? "error" : "warning" };
    }
  },
};

function contradict(a: Placed, b: Placed): boolean {
  if (!a.via && !b.via) return false;
  // A template may skip its object, as well as fill in values.
  if (a.hasTemplates || b.hasTemplates) return false;
  if (a.intent === "forbidden" || b.intent === "forbidden") return a.intent !== b.intent;
  return appliedObjects([a, b].map((each) => ({ ...each, intent: "applied" }))).length > 1;
}

function describeClash(other: Placed, source: Placed): Omit<Violation, "hint"> {
  const who = ({ via }: Placed): string => (via ? describeHop(via) : "a manifest");
  const object = describeObject(source.object);
  const [forbids, requires] = source.intent === "forbidden" ? [source, other] : [other, source];
  if (forbids.intent === "forbidden") {
    const path = ["metadata", "name"];
    const related = [{ source: other, path, message: "the other definition" }];
    return {
      source,
      path,
      related,
      message: `${who(forbids)} forbids ${object}, which ${who(requires)} requires`,
    };
  }
  const { field, ...place } = disagreement(other, source);
  return { ...place, message: `${who(source)} and ${who(other)} disagree on ${field} of ${object}` };
}
