import { anyOf, REQUEST_TOKENS } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const tokenRequest = riskRule({
  id: "rbac/token-request",
  severity: "warning",
  title: "A subject can get tokens for service accounts",
  explanation: "Creating `serviceaccounts/token` returns a credential for the account.",
  fix: "name the accounts in resourceNames, or remove the rule",
  cis: ["Kubernetes 5.1.13"],
  nist: ["IA-5"],
  ability: "get tokens for service accounts",
  namespacedSeverity: "warning",
  power: anyOf(REQUEST_TOKENS),
});
