import { bindable } from "../../../apis/rbac/role-gains.ts";
import { riskRule } from "./risk.ts";

export const bindVerb = riskRule({
  id: "rbac/bind-verb",
  severity: "warning",
  title: "A subject can bind roles that it does not hold",
  explanation:
    "`bind` lifts escalation prevention for the roles that it covers. It is reported only together " +
    "with a way to write bindings: alone it does nothing.",
  fix: "name the roles in resourceNames, or remove the verb",
  cis: ["Kubernetes 5.1.8"],
  nist: ["AC-6(10)"],
  ability: "bind roles that it does not hold",
  namespacedSeverity: "warning",
  power: (holder, scope, { rbac }) => bindable(rbac, holder, scope)[0]?.proof,
});
