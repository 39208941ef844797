import type { Review } from "../../../apis/rbac/review.ts";
import { isDefaultAccount } from "../../../apis/rbac/subjects.ts";
import { describeIdentity } from "../../../core/identity.ts";
import type { Rule } from "../../../model/rule.ts";

export const defaultAccount: Rule<Review> = {
  id: "rbac/default-account",
  severity: "warning",
  title: "A binding names a namespace's default account",
  explanation:
    "Every pod that names no account runs as `default`, so the grant reaches workloads that were " +
    "never meant to have it.",
  fix: "create an account for the workload, and bind that",
  cis: ["Kubernetes 5.1.5"],
  nist: ["AC-2"],
  *check({ grants }) {
    for (const { subject, binding, site } of grants.filter((grant) => isDefaultAccount(grant.subject))) {
      const message = `every pod in ${subject.namespace} that names no account gets ${describeIdentity(binding.roleRef)}`;
      yield { ...site, message, hint: this.fix };
    }
  },
};
