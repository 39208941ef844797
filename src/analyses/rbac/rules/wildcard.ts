import { BUILTIN_GROUPS } from "../../../apis/rbac/known-resources.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { inWords } from "../../../core/words.ts";
import type { Rule } from "../../../model/rule.ts";

const FIELDS = ["verbs", "resources", "apiGroups", "nonResourceURLs"] as const;

export const wildcard: Rule<Review> = {
  id: "rbac/wildcard",
  severity: "warning",
  title: "A rule has a wildcard",
  explanation:
    "A `*` also matches the verbs, resources and groups that are added later, and as a verb it " +
    "includes `bind`, `escalate` and `impersonate`. It is a note when the rule stays within API " +
    "groups that are not built in, as an operator's rule for its own kinds does.",
  fix: "list the verbs, resources and groups that are needed",
  cis: ["Kubernetes 5.1.3"],
  nist: ["AC-6", "CM-7"],
  *check({ rbac }) {
    for (const rule of [...rbac.roles.values()].flatMap(({ written }) => written)) {
      const fields = FIELDS.filter((field) => rule[field].includes("*"));
      if (!rule.site || fields.length === 0) continue;
      const isContained =
        rule.apiGroups.length > 0 &&
        rule.apiGroups.every((group) => group !== "*" && !BUILTIN_GROUPS.has(group));
      const within = isContained ? `, within ${inWords(rule.apiGroups)}` : "";
      yield {
        ...rule.site,
        severity: isContained ? "info" : "warning",
        message: `${describeIdentity(rule.owner)} has * for ${inWords(fields, FIELDS.length)}${within}`,
        hint: this.fix,
      };
    }
  },
};
