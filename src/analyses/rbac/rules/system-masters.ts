import type { Rule } from "../../../model/rule.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { group, MASTERS } from "../../../apis/rbac/subjects.ts";
import { describeBinding } from "../../../apis/rbac/wording.ts";

export const systemMasters: Rule<Review> = {
  id: "rbac/system-masters",
  severity: "warning",
  title: "A binding names the group system:masters",
  explanation:
    "Members of `system:masters` are allowed before RBAC is consulted. The binding adds nothing, " +
    "removing it revokes nothing, and it suggests that people hold credentials for that group.",
  fix: "give people a group of their own, which a binding can revoke",
  cis: ["Kubernetes 5.1.7"],
  nist: ["AC-6(5)"],
  *check({ grants }) {
    for (const { subject, binding, site } of grants) {
      // A binding without a source of its own is Kubernetes' `cluster-admin`, which names the group anyway.
      if (subject.id !== group(MASTERS).id || !binding.source) continue;
      const message = `${describeBinding(binding)} names ${MASTERS}, whose access no binding can revoke`;
      yield { ...site, message, hint: this.fix };
    }
  },
};
