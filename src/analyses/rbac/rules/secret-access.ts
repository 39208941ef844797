import { allOf, findProofs, unnamed } from "../../../apis/rbac/holder.ts";
import { READ_SECRETS } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const secretAccess = riskRule({
  id: "rbac/secret-access",
  severity: "warning",
  title: "A subject can read every Secret of a scope",
  explanation:
    "`list` and `watch` return contents just as `get` does, and Secrets often hold tokens. Rules that " +
    "name their Secrets are not reported. A warning cluster-wide and in kube-system, and a note in " +
    "other namespaces.",
  fix: "name the Secrets in resourceNames",
  cis: ["Kubernetes 5.1.2"],
  nist: ["AC-6", "IA-5"],
  ability: "read every Secret",
  power: (holder, scope) => allOf(unnamed(findProofs(holder, READ_SECRETS, scope))),
});
