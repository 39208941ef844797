import { append } from "../../../core/groups.ts";
import { describeObject, identityOf } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import { childOf, formatPath, isMap, sameValue, type Path, type Value } from "../../../core/value.ts";
import { appliedObjects } from "../../../apis/ocm/fragments.ts";
import type { Arrival } from "./arrival.ts";
import { dependenciesOf, targetOf } from "./dependencies.ts";

/** The definitions of each object that is defined more than once. */
function rivals(objects: readonly Placed[]): Placed[][] {
  const groups = new Map<string, Placed[]>();
  for (const source of objects) {
    const { group, kind, namespace, name } = identityOf(source.object);
    const key = `${group} ${kind} ${namespace} ${name}`;
    if (!name || key.includes("{{") || (!namespace && source.via?.usesNamespaceSelector)) continue;
    append(groups, key, source);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** Each definition that clashes with an earlier one, with the first such. */
function* clashes(
  objects: readonly Placed[],
  clash: (a: Placed, b: Placed) => boolean,
): Iterable<[Placed, Placed]> {
  for (const group of rivals(objects)) {
    for (const [index, later] of group.entries()) {
      const earlier = group.find((other, i) => i < index && clash(other, later));
      if (earlier) yield [earlier, later];
    }
  }
}

/** The first field that both set, differently; else the first that only `b` sets. */
function differenceOf(a: Value | undefined, b: Value | undefined): Path {
  if (!isMap(a) || !isMap(b)) return [];
  const paths = Object.keys(b)
    .filter((key) => !sameValue(childOf(a, key), b[key]))
    .map((key) => [key, ...differenceOf(childOf(a, key), b[key])]);
  const isShared = (path: Path): boolean => {
    const own = path.reduce(childOf, a as Value | undefined);
    return own !== undefined && !isMap(own);
  };
  return paths.find(isShared) ?? paths[0] ?? [];
}

function disagreement(
  other: Placed,
  source: Placed,
): Pick<Violation, "source" | "path" | "related"> & { field: string } {
  const path = differenceOf(other.object, source.object);
  const related = [{ source: other, path, message: "the other definition" }];
  return { source, path, related, field: path.length > 0 ? formatPath(path) : "its fields" };
}

export const conflictingDefinitions: Rule<Arrival> = {
  id: "source/conflicting-definitions",
  severity: "error",
  title: "One object is defined twice, differently, for one destination",
  explanation:
    "Two definitions share a group, kind, namespace and name, and go to one cluster or lie in one root. Whichever is applied last wins. Definitions in different roots that share no cluster are environments, and are left alone.",
  fix: "Keep one definition, or send the two to different clusters.",
  nist: ["CM-2"],
  *check({ objects }) {
    const direct = objects.filter(({ via }) => !via);
    for (const [other, source] of clashes(direct, (a, b) => !sameValue(a.object, b.object))) {
      const { field, ...place } = disagreement(other, source);
      const message = `${describeObject(source.object)} is defined twice, and the two differ in ${field}`;
      yield { ...place, message, hint: "keep one definition, or send the two to different clusters" };
    }
  },
};

export const contradiction: Rule<Arrival> = {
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
      ({ via }) =>
        !switched.has(`Policy ${via?.policy}`) && !switched.has(`ConfigurationPolicy ${via?.template}`),
    );
    for (const [other, source] of clashes(steady, contradict)) {
      const acts = [other, source].every(({ via }) => via?.remediationAction !== "inform");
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
  const who = ({ via }: Placed): string => (via ? `policy ${via.policy}` : "a manifest");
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
