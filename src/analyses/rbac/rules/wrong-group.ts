import { BUILTIN_GROUPS, unservedEntries } from "../../../apis/rbac/known-resources.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { closest } from "../../../core/suggest.ts";
import { inWords } from "../../../core/words.ts";
import type { Rule } from "../../../model/rule.ts";

export const wrongGroup: Rule<Review> = {
  id: "rbac/wrong-group",
  severity: "warning",
  title: "None of a rule's API groups serves one of its resources",
  explanation:
    "The resource is built in, or defined by a CRD in the sources, but under another group, so the " +
    "rule grants nothing on it. A group that fleetward does not know may serve anything, and is " +
    "reported only when it is a near miss or includes a version.",
  fix: "list the group that serves the resource",
  nist: ["CM-6"],
  *check({ rbac, resources }) {
    for (const { rule, site, name } of unservedEntries(rbac, resources)) {
      const homes = resources.filter(({ plural }) => plural === name).map(({ group }) => group);
      const isWrong = (group: string): boolean =>
        BUILTIN_GROUPS.has(group) || /\/|^(core|v1)$/.test(group) || closest(group, homes) !== undefined;
      if (homes.length === 0 || !rule.apiGroups.every(isWrong)) continue;
      const groups = inWords(rule.apiGroups.map((group) => JSON.stringify(group)));
      yield {
        ...site,
        message: `${describeIdentity(rule.owner)} grants nothing on ${name}, which are not in API group ${groups}`,
        hint: `use apiGroups: [${JSON.stringify(homes[0])}], in a rule of their own if need be`,
      };
    }
  },
};
