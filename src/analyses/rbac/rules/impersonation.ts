import { CLUSTER_WIDE } from "../../../apis/rbac/model.ts";
import {
  anyOf,
  groupImpersonations,
  IMPERSONATE_ACCOUNTS,
  IMPERSONATE_USERS,
} from "../../../apis/rbac/powers.ts";
import { riskRule } from "./risk.ts";

const users = anyOf(IMPERSONATE_USERS);
const accounts = anyOf(IMPERSONATE_ACCOUNTS);

export const impersonation = riskRule({
  id: "rbac/impersonation",
  severity: "warning",
  title: "A subject can impersonate others",
  explanation:
    "It then has all that they have. Unrestricted groups include `system:masters`. Users and groups " +
    "count only cluster-wide, and groups only together with some user or account, as the API server " +
    "demands.",
  fix: "name the identities in resourceNames, or remove the verb",
  cis: ["Kubernetes 5.1.8"],
  nist: ["AC-6(10)"],
  ability: "impersonate others",
  namespacedSeverity: "warning",
  power: (holder, scope) =>
    (scope === CLUSTER_WIDE ? (groupImpersonations(holder)[0] ?? users(holder, scope)) : undefined) ??
    accounts(holder, scope),
});
