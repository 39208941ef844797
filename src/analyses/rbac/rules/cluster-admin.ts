import { findProofs, isOwn, type Holder } from "../../../apis/rbac/holder.ts";
import type { Grant, RbacSite } from "../../../apis/rbac/model.ts";
import { EVERY_PERMISSION } from "../../../apis/rbac/powers.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { group as groupNamed, isDefaultAccount, isPublic, MASTERS } from "../../../apis/rbac/subjects.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { inWords } from "../../../core/words.ts";
import { CLUSTER_WIDE, describeScopes } from "../../../model/access.ts";
import type { Rule } from "../../../model/rule.ts";
import { groupByOwner } from "./grouping.ts";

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
  *check({ graph }) {
    // The sources may write the binding, or add the rule to a role that Kubernetes itself binds.
    const total = [...graph.holders.values()]
      .filter(({ subject }) => subject.kind !== "Role" && subject.id !== groupNamed(MASTERS).id)
      .flatMap((holder) => [...holder.own.keys()].flatMap((scope) => ownTotalGrants(holder, scope)));
    for (const group of groupByOwner(total, ({ binding }) => [binding, ""])) {
      const { scope, roleRef } = group[0].binding;
      const open = group.find(({ subject }) => isPublic(subject) || isDefaultAccount(subject));
      const subjects = group.map(({ subject }) => subject.id);
      yield {
        ...(open ?? group[0]).site,
        severity: open && scope === CLUSTER_WIDE ? "error" : "warning",
        subjects,
        message: `${inWords(subjects)} may do anything ${describeScopes([scope])}, through ${describeIdentity(roleRef)}`,
        hint: this.fix,
      };
    }
  },
};

function ownTotalGrants(holder: Holder, scope: string): (Grant & { site: RbacSite })[] {
  return findProofs(holder, EVERY_PERMISSION, scope).flatMap(({ grant, rule }) => {
    const site = grant.site ?? rule.site;
    return site && rule.resourceNames.length === 0 && isOwn([{ grant, rule }], holder, scope)
      ? { ...grant, site }
      : [];
  });
}
