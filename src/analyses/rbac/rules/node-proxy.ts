import { proxiesNodes } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const nodeProxy = riskRule({
  id: "rbac/node-proxy",
  severity: "warning",
  title: "A subject can reach the kubelet API",
  explanation:
    "`nodes/proxy`, even with `get` alone, runs commands in every pod of a node, past admission and " +
    "the API server's audit log.",
  fix: "for monitoring, grant nodes/metrics and nodes/stats",
  cis: ["Kubernetes 5.1.10"],
  nist: ["AC-6(10)"],
  ability: "run commands in pods through the kubelet",
  power: proxiesNodes,
});
