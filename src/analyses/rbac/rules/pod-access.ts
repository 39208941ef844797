import { entersPods } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const podAccess = riskRule({
  id: "rbac/pod-access",
  severity: "warning",
  title: "A subject can run code in existing pods",
  explanation:
    "`pods/exec` and `pods/attach`, even with `get` alone, and changing a pod or its ephemeral " +
    "containers, give the token and the Secrets of the pod. A warning cluster-wide and in " +
    "kube-system, and a note in other namespaces.",
  fix: "grant it only in the namespaces that need it; pods/log is often enough",
  nist: ["AC-6(10)"],
  ability: "run code in existing pods",
  power: entersPods,
});
