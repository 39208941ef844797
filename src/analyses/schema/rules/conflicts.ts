import { describeObject } from "../../../core/identity.ts";
import { sameValue } from "../../../core/value.ts";
import { clashes, disagreement } from "../../../model/clashes.ts";
import type { Destination } from "../../../model/fleet.ts";
import type { Rule } from "../../../model/rule.ts";

export const conflictingDefinitions: Rule<Destination> = {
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
