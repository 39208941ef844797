import { anyOf, EDIT } from "../../../apis/rbac/powers.ts";
import { probe } from "../../../apis/rbac/probe.ts";
import { riskRule } from "./risk.ts";

export const namespaceLabels = riskRule({
  id: "rbac/namespace-labels",
  severity: "warning",
  title: "A subject can change Namespaces",
  explanation:
    "A Namespace's labels set its Pod Security level, and are what network policies and webhooks " +
    "select. A RoleBinding gives this for its own namespace.",
  fix: "remove update and patch on namespaces",
  nist: ["CM-5"],
  ability: "change Namespace labels, Pod Security among them,",
  namespacedSeverity: "warning",
  power: anyOf(probe(EDIT, "", "namespaces")),
});
