import type { Rule } from "../../../core/rule.ts";
import { passes } from "../probe.ts";
import { CLUSTER_WIDE } from "../model.ts";
import { EVERYTHING } from "../powers.ts";
import type { Review } from "../review.ts";
import { isDefaultAccount, isPublic, MASTERS } from "../subjects.ts";
import { describeRole, describeScopes, someOf } from "../wording.ts";
import { groupBy } from "./grouping.ts";

export const clusterAdmin: Rule<Review> = {
  id: "rbac/cluster-admin",
  severity: "warning",
  title: "A subject may do anything",
  explanation:
    "A binding gives every verb on every resource, by `cluster-admin` or by a role like it. Through a " +
    "RoleBinding that covers one namespace, including its quotas and its Pod Security labels. It is " +
    "an error when the whole cluster is given to a `default` account, or to everyone.",
  fix: "bind a role that lists what is needed; within a namespace, admin is usually enough",
  cis: ["Kubernetes 5.1.1"],
  nist: ["AC-6(5)"],
  *check({ grants }) {
    const total = grants.filter(
      ({ role, subject }) =>
        subject.name !== MASTERS &&
        role?.rules.some((rule) => passes(rule, EVERYTHING) && rule.resourceNames.length === 0),
    );
    for (const group of groupBy(total, ({ binding }) => [binding, ""])) {
      const { scope, roleRef } = group[0].binding;
      const open = group.find(({ subject }) => isPublic(subject) || isDefaultAccount(subject));
      const who = someOf(group.map(({ subject }) => subject.id));
      yield {
        ...(open ?? group[0]).site,
        severity: open && scope === CLUSTER_WIDE ? "error" : "warning",
        message: `${who} may do anything ${describeScopes([scope])}, through ${describeRole(roleRef)}`,
        hint: this.fix,
      };
    }
  },
};
