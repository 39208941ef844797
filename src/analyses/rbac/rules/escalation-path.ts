import type { Rule } from "../../../model/rule.ts";
import { isBuiltin } from "../../../apis/rbac/graph.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { someOf } from "../../../apis/rbac/wording.ts";
import { chainOf, groupByOwner, siteToFix } from "./grouping.ts";

export const escalationPath: Rule<Review> = {
  id: "rbac/escalation-path",
  severity: "error",
  title: "A subject can make itself cluster-admin",
  explanation:
    "The subject is not bound to cluster-admin, but can act as someone who is, or give itself the " +
    "role. The finding carries the shortest chain, with each hop's line and assumption. Writes that " +
    "the API server's escalation prevention refuses are no part of any chain. It is a warning when " +
    "every chain needs a suitable pod to be running or a Secret's name to be free.",
  fix: "break one hop of the chain: narrow the permission, or move the powerful account to a namespace of its own",
  cis: ["Kubernetes 5.1.8"],
  nist: ["AC-6(10)"],
  *check(review) {
    const cases = [...review.adminRoutes.values()].flatMap((route) => {
      const site = route.onward && siteToFix(route.act.proof, review);
      return site ? [{ route, site, through: route.onward?.subject.id ?? "" }] : [];
    });
    for (const group of groupByOwner(cases, ({ route, through }) => [
      route.act.proof[0].grant.binding,
      through,
    ])) {
      const [{ route, site, through }] = group;
      const subjects = group.map((one) => one.route.subject.id);
      const isMovable = route.onward && !isBuiltin(review.graph, route.onward.subject);
      yield {
        ...site,
        severity: route.isChancy ? "warning" : "error",
        subjects,
        message: `${someOf(subjects)} can become cluster-admin: ${route.act.action}, and so acts as ${through}`,
        hint: `remove or narrow this permission${isMovable ? `, or put ${through} out of its reach` : ""}`,
        related: chainOf(route),
      };
    }
  },
};
