import { DeclaredNames, isProvidedRole } from "../../../apis/rbac/declared.ts";
import { looksTemplated, roleKey, type RoleName } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { describeBinding } from "../../../apis/rbac/wording.ts";
import type { Severity } from "../../../core/finding.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { inWords } from "../../../core/words.ts";
import type { Rule } from "../../../model/rule.ts";
import { groupByOwner } from "./grouping.ts";

export const missingRole: Rule<Review> = {
  id: "rbac/missing-role",
  severity: "error",
  title: "A binding names a role that no source defines",
  explanation:
    "It grants nothing now, and goes live when anyone creates that role. It is an error when the " +
    "sources are complete and either define a role of almost that name or own the Role's namespace. " +
    "It is a warning when the cluster may have the role from elsewhere, and a note when the sources " +
    "are incomplete. The roles of OpenShift, Open Cluster Management and Config Connector, and those " +
    "that a policy expects, count as present.",
  fix: "define the role, or remove the binding",
  nist: ["AC-2"],
  *check({ grants, rbac, isComplete }) {
    const dangling = grants.filter(({ role, binding }) => !role && !looksTemplated(roleKey(binding.roleRef)));
    if (dangling.length === 0) return;
    const declared = new DeclaredNames(rbac);
    for (const group of groupByOwner(dangling, ({ binding }) => [undefined, roleKey(binding.roleRef)])) {
      const { roleRef, source } = group[0].binding;
      if (!source || declared.has(roleRef)) continue;
      const slip = slipIn(roleRef, declared);
      if (!slip && isProvidedRole(roleRef)) continue;
      const isBroken = slip !== undefined || declared.hasNamespace(roleRef.namespace);
      const bindings = inWords(group.map(({ binding }) => describeBinding(binding)));
      yield {
        source,
        path: ["roleRef", "name"],
        severity: weigh(isComplete && !declared.hasUnnamed(roleRef.kind), isBroken, slip !== undefined),
        message: `no source defines ${describeIdentity(roleRef)}, named by ${bindings}`,
        hint: slip ?? `${this.fix}; if something else installs it, waive this`,
      };
    }
  },
};

function slipIn(role: RoleName, declared: DeclaredNames): string | undefined {
  if (role.kind === "Role" && declared.has({ kind: "ClusterRole", namespace: "", name: role.name }))
    return "a ClusterRole has that name: write kind: ClusterRole";
  const meant = declared.closest(role);
  return meant && `did you mean "${meant}"?`;
}

function weigh(isComplete: boolean, isBroken: boolean, isSlip: boolean): Severity {
  if (isComplete) return isBroken ? "error" : "warning";
  return isSlip ? "warning" : "info";
}
