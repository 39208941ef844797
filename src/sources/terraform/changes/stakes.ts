// How much an edit to a resource that is not evaluated may matter. Providers name their types alike.
import type { Change } from "../../../model/results/diff.ts";

const anyOf = (words: string): RegExp =>
  new RegExp(`(^|[_.])(${words.trim().split(/\s+/).join("|")})($|[_.])`);

/** Types that say who may do what, hand out credentials, or let traffic in. */
const GRANTING = anyOf(`
  iam acls? rbac permissions? grants? role_(assignment|definition|binding|mapping) (app|directory|user|group)_roles?
  access_(entry|policy|control|key|level|approval|binding) members? memberships? collaborators? ssoadmin
  (account|hmac|api|deploy|ssh_public)_keys? (application|principal)_password federated_identity pod_identity
  identity_provider firewall security_(group|rule) public_access service_perimeter auth_backend
`);
/** Most types that end so hold a resource's access policy. */
const POLICY = /_polic(y|ies)(_attachment|_association|_assignment)?$/;
const OPERATING_POLICY = anyOf("\\w*scaling lifecycle alert backup retention cache snapshot maintenance");
/** Taking one of these away widens access. */
const RESTRICTING = anyOf(
  "deny boundary org organizations? firewall public_access service_perimeter network_acl",
);

/** Arguments that do as much in any resource. A provisioner, or the program of `external`, may run anything. */
const GRANTING_ARGUMENT = anyOf(`
  provisioner program acl access_policy iam admin_group authorized_(networks|ip_ranges|keys) public_access publicly_accessible
  oauth_scopes service_account role_arn authenticator_groups legacy_abac access_config
`);
const COSMETIC = /^(description|display_name|comment|depends_on|timeouts(\..*)?|(\w+_)?labels)$/;

/** For an edit to some arguments. The name `""` stands for the resource itself, when it comes or goes. */
export function stakeOf(type: string, names: readonly string[], isRemoved: boolean): Change["severity"] {
  // On Google Cloud an instance's tags choose its firewall rules.
  const telling = names.filter(
    (name) => !COSMETIC.test(name) && !(name === "tags" && !type.startsWith("google_")),
  );
  if (telling.length === 0) return "low";
  const grants = GRANTING.test(type) || (POLICY.test(type) && !OPERATING_POLICY.test(type));
  if (isRemoved) return grants && RESTRICTING.test(type) ? "high" : "medium";
  const isGranting = (name: string): boolean =>
    GRANTING_ARGUMENT.test(name) || /^(policy|access)($|\.)/.test(name);
  return grants || telling.some(isGranting) ? "high" : "medium";
}
