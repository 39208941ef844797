import { mintsTokenSecrets } from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

export const tokenSecret = riskRule({
  id: "rbac/token-secret",
  severity: "warning",
  title: "A subject can create Secrets and read them",
  explanation:
    "The control plane fills a Secret of type `kubernetes.io/service-account-token` with a lasting " +
    "token for whichever account it names. A warning cluster-wide and in kube-system, and a note in " +
    "other namespaces.",
  fix: "create the Secrets beforehand, and grant get and update on their names",
  cis: ["Kubernetes 5.1.2"],
  nist: ["IA-5"],
  ability: "get any account's token, by creating and reading a Secret,",
  power: mintsTokenSecrets,
});
