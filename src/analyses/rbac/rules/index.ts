import type { Rule } from "../../../model/rule.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { admissionControl } from "./admission-control.ts";
import { apiExtension } from "./api-extension.ts";
import { bindVerb } from "./bind-verb.ts";
import { certificateApproval } from "./certificate-approval.ts";
import { clusterAdmin } from "./cluster-admin.ts";
import { defaultAccount } from "./default-account.ts";
import { escalateVerb } from "./escalate-verb.ts";
import { escalationPath } from "./escalation-path.ts";
import { identityTakeover } from "./identity-takeover.ts";
import { impersonation } from "./impersonation.ts";
import { ineffectiveRule } from "./ineffective-rule.ts";
import { missingAccount } from "./missing-account.ts";
import { missingRole } from "./missing-role.ts";
import { namespaceLabels } from "./namespace-labels.ts";
import { needlessToken } from "./needless-token.ts";
import { nodeProxy } from "./node-proxy.ts";
import { notEvaluated } from "./not-evaluated.ts";
import { podAccess } from "./pod-access.ts";
import { publicGrant } from "./public-grant.ts";
import { redundantRule } from "./redundant-rule.ts";
import { rejectedObject } from "./rejected-object.ts";
import { roleWrite } from "./role-write.ts";
import { secretAccess } from "./secret-access.ts";
import { systemMasters } from "./system-masters.ts";
import { tokenRequest } from "./token-request.ts";
import { tokenSecret } from "./token-secret.ts";
import { unknownResource } from "./unknown-resource.ts";
import { unknownVerb } from "./unknown-verb.ts";
import { volumeCreation } from "./volume-creation.ts";
import { wildcard } from "./wildcard.ts";
import { workloadCreation } from "./workload-creation.ts";
import { wrongGroup } from "./wrong-group.ts";

/** The rules about what a subject can do, to which any other role or binding may add. */
export const POWER_RULES: readonly Rule<Review>[] = [
  escalationPath,
  identityTakeover,
  clusterAdmin,
  secretAccess,
  workloadCreation,
  podAccess,
  tokenRequest,
  tokenSecret,
  impersonation,
  bindVerb,
  escalateVerb,
  roleWrite,
  volumeCreation,
  nodeProxy,
  certificateApproval,
  admissionControl,
  namespaceLabels,
  apiExtension,
];

export const RBAC_RULES: readonly Rule<Review>[] = [
  rejectedObject,
  notEvaluated,
  ...POWER_RULES,
  publicGrant,
  defaultAccount,
  systemMasters,
  wildcard,
  missingRole,
  missingAccount,
  needlessToken,
  redundantRule,
  ineffectiveRule,
  unknownVerb,
  wrongGroup,
  unknownResource,
];
