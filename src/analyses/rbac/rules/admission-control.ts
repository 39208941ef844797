import { anyOf, clusterWide, REMOVE, WRITE } from "../../../apis/rbac/powers.ts";
import { probe } from "../../../apis/rbac/probe.ts";
import { riskRule } from "./risk.ts";

const RESOURCES = ["mutating", "validating"].flatMap((sort) => [
  `${sort}webhookconfigurations`,
  `${sort}admissionpolicies`,
  `${sort}admissionpolicybindings`,
]);

export const admissionControl = riskRule({
  id: "rbac/admission-control",
  severity: "warning",
  title: "A subject can change admission",
  explanation:
    "Whoever writes webhook configurations or admission policies can see, alter or block other " +
    "writes; whoever deletes them removes a guard.",
  fix: "create the configuration beforehand, and name it in resourceNames",
  cis: ["Kubernetes 5.1.12"],
  nist: ["CM-5"],
  ability: "change admission webhooks or policies",
  power: clusterWide(anyOf(probe([...WRITE, ...REMOVE], "admissionregistration.k8s.io", ...RESOURCES))),
});
