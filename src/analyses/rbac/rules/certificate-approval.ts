import { issuesCertificates } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const certificateApproval = riskRule({
  id: "rbac/certificate-approval",
  severity: "warning",
  title: "A subject can issue itself client certificates",
  explanation:
    "It can create signing requests, approve them, and approve for the signer " +
    "`kubernetes.io/kube-apiserver-client`. That yields any user, and any group but `system:masters`. " +
    "No certificate can be revoked.",
  fix: "let different subjects request and approve, or limit signers by resourceNames",
  cis: ["Kubernetes 5.1.11"],
  nist: ["IA-5(2)"],
  ability: "issue itself a client certificate for anyone",
  power: issuesCertificates,
});
