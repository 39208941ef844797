import { DeclaredNames, isProvidedNamespace } from "../../../apis/rbac/declared.ts";
import { looksTemplated } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { isDefaultAccount } from "../../../apis/rbac/subjects.ts";
import { describeBinding } from "../../../apis/rbac/wording.ts";
import { inWords } from "../../../core/words.ts";
import type { Rule } from "../../../model/rule.ts";
import { groupByOwner } from "./grouping.ts";

export const missingAccount: Rule<Review> = {
  id: "rbac/missing-account",
  severity: "warning",
  title: "A binding names a service account that no source defines",
  explanation:
    "Whoever can create that account gets the grant. With complete sources it is an error when they " +
    "define an account of almost that name, and a warning when they define the namespace, or that " +
    "account in another one. Otherwise it is a note, since operators create accounts. Accounts in the " +
    "namespaces of Kubernetes, OpenShift and Open Cluster Management are not reported.",
  fix: "define the account, or remove the subject",
  nist: ["AC-2"],
  *check({ grants, rbac, isComplete }) {
    const declared = new DeclaredNames(rbac);
    const missing = grants.filter(
      ({ subject }) =>
        subject.kind === "ServiceAccount" &&
        !declared.has(subject) &&
        !isDefaultAccount(subject) &&
        !looksTemplated(subject.id) &&
        !isProvidedNamespace(subject.namespace),
    );
    const isCertain = isComplete && !declared.hasUnnamed("ServiceAccount");
    for (const group of groupByOwner(missing, ({ subject }) => [undefined, subject.id])) {
      const [{ subject, site }] = group;
      const meant = declared.closest(subject);
      const elsewhere = declared.namespacesOf(subject);
      const isOurs = elsewhere.length > 0 || declared.hasNamespace(subject.namespace);
      const advice =
        elsewhere.length > 0 ? `check the namespace: it is defined in ${inWords(elsewhere)}` : this.fix;
      yield {
        ...site,
        severity: isCertain && meant ? "error" : isCertain && isOurs ? "warning" : "info",
        message: `no source defines ${subject.id}, named by ${inWords(group.map(({ binding }) => describeBinding(binding)))}`,
        hint: meant ? `did you mean "${meant}"?` : advice,
      };
    }
  },
};
