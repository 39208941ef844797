import { RBAC_GROUP } from "../../../core/well-known.ts";
import { anyOf, clusterWide, REMOVE, WRITE } from "../../../apis/rbac/powers.ts";
import { probe } from "../../../apis/rbac/probe.ts";
import { riskRule } from "./risk.ts";

const VERBS = [...WRITE, ...REMOVE];
const ofCluster = clusterWide(anyOf(probe(VERBS, RBAC_GROUP, "clusterroles", "clusterrolebindings")));
const ofNamespace = anyOf(probe(VERBS, RBAC_GROUP, "roles", "rolebindings"));

export const roleWrite = riskRule({
  id: "rbac/role-write",
  severity: "warning",
  title: "A subject can write or delete roles and bindings",
  explanation:
    "Escalation prevention keeps it from gaining anything, but it can share what it holds and take " +
    "away what others hold. A warning cluster-wide and in kube-system, and a note in other " +
    "namespaces.",
  fix: "name the objects in resourceNames, or leave RBAC to the tool that syncs this repository",
  nist: ["AC-3", "CM-5"],
  ability: "share its rights or revoke others', by writing roles or bindings,",
  power: (holder, scope) => ofCluster(holder, scope) ?? ofNamespace(holder, scope),
});
