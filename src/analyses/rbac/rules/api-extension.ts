import { anyOf, clusterWide, WRITE } from "../../../apis/rbac/powers.ts";
import { probe } from "../../../apis/rbac/probe.ts";
import { riskRule } from "./risk.ts";

export const apiExtension = riskRule({
  id: "rbac/api-extension",
  severity: "warning",
  title: "A subject can write CRDs or APIServices",
  explanation: "That can redirect the requests for an API to another server, or break the API.",
  fix: "install them beforehand, or name them in resourceNames",
  nist: ["CM-5"],
  ability: "write CRDs or APIServices",
  power: clusterWide(
    anyOf(
      probe(WRITE, "apiextensions.k8s.io", "customresourcedefinitions"),
      probe(WRITE, "apiregistration.k8s.io", "apiservices"),
    ),
  ),
});
