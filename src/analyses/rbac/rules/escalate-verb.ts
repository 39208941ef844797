import { escalatable } from "../../../apis/rbac/role-gains.ts";
import { riskRule } from "./risk.ts";

export const escalateVerb = riskRule({
  id: "rbac/escalate-verb",
  severity: "warning",
  title: "A subject can widen a role of its own",
  explanation:
    "`escalate` lifts escalation prevention on writing roles. It is reported only together with a way " +
    "to write a role that the subject holds, can bind, or has aggregated into one of its own.",
  fix: "remove the verb, and grant the subject what it has to hand out",
  cis: ["Kubernetes 5.1.8"],
  nist: ["AC-6(10)"],
  ability: "give itself any permission, using escalate,",
  namespacedSeverity: "warning",
  power: (holder, scope) => escalatable(holder, scope)[0]?.proof,
});
