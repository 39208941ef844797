import { runsPods } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const workloadCreation = riskRule({
  id: "rbac/workload-creation",
  severity: "warning",
  title: "A subject can run pods",
  explanation:
    "Whoever creates a pod, or writes a workload that does, can use every service account and mount " +
    "every Secret of its namespace, and can take the node unless Pod Security forbids it. A warning " +
    "cluster-wide and in kube-system, and a note in other namespaces.",
  fix: "grant it only in namespaces whose accounts and Secrets the subject may have",
  cis: ["Kubernetes 5.1.4"],
  nist: ["AC-6(10)"],
  ability: "run pods, with any account and Secret,",
  power: runsPods,
});
