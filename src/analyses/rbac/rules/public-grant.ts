import type { PolicyRule } from "../../../apis/rbac/model.ts";
import { READ, READ_SECRETS } from "../../../apis/rbac/powers.ts";
import { passes } from "../../../apis/rbac/probe.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { ALL_ACCOUNTS, AUTHENTICATED, isPublic } from "../../../apis/rbac/subjects.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { describeScopes } from "../../../model/access.ts";
import type { Rule } from "../../../model/rule.ts";

const AUDIENCES = new Map([
  [AUTHENTICATED, "every user and pod"],
  [ALL_ACCOUNTS, "every pod"],
]);

export const publicGrant: Rule<Review> = {
  id: "rbac/public-grant",
  severity: "warning",
  title: "A binding names everyone",
  explanation:
    "`system:authenticated` is every user and every pod, `system:serviceaccounts` every pod, and " +
    "`system:anonymous` and `system:unauthenticated` anyone who can reach the API server. It is an " +
    "error when anonymous callers get to write or to read Secrets. Kubernetes' own bindings are not " +
    "reported. A risky power that any of these holds cluster-wide is an error under that power's rule.",
  fix: "name the groups or accounts that need it",
  nist: ["AC-14", "AC-6"],
  *check({ grants, grantsOfRole }) {
    for (const { subject, binding, role, site } of grants.filter((grant) => isPublic(grant.subject))) {
      const others = (role && grantsOfRole.get(role)) ?? [];
      if (others.some((other) => !other.site && other.subject.id === subject.id)) continue;
      const isAnonymous = !AUDIENCES.has(subject.name);
      const given = `${describeIdentity(binding.roleRef)} ${describeScopes([binding.scope])}`;
      yield {
        ...site,
        severity: isAnonymous && role?.rules.some(isHarmful) ? "error" : "warning",
        message: `${subject.id} gives ${given} to ${AUDIENCES.get(subject.name) ?? "anyone, without credentials"}`,
        hint: this.fix,
      };
    }
  },
};

function isHarmful(rule: PolicyRule): boolean {
  return (
    passes(rule, READ_SECRETS) ||
    (rule.resources.length > 0 && rule.verbs.some((verb) => !READ.includes(verb)))
  );
}
