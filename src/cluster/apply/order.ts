import { identityOf } from "../../core/identity.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Step } from "./model.ts";

export const NAMESPACE_KIND = "Namespace";
export const CRD_KIND = "CustomResourceDefinition.apiextensions.k8s.io";

const OTHERS = "*";

/** Each stage may need those before it. Pruning goes through them backwards. */
const STAGES: readonly (readonly string[])[] = [
  [NAMESPACE_KIND, CRD_KIND],
  [
    "ServiceAccount",
    "Role.rbac.authorization.k8s.io",
    "ClusterRole.rbac.authorization.k8s.io",
    "ConfigMap",
    "LimitRange",
    "ResourceQuota",
    "NetworkPolicy.networking.k8s.io",
    "PriorityClass.scheduling.k8s.io",
    "RuntimeClass.node.k8s.io",
    "StorageClass.storage.k8s.io",
  ],
  // Kubernetes deletes a token Secret whose account is not there yet.
  ["Secret", "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io"],
  [OTHERS],
  // Sent earlier, these would route the run's own requests to servers that have yet to start.
  [
    "APIService.apiregistration.k8s.io",
    "MutatingWebhookConfiguration.admissionregistration.k8s.io",
    "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
    "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
  ],
];

/** `Role.rbac.authorization.k8s.io`, as an ApplySet spells it. */
export function groupKind({ group, kind }: { readonly group: string; readonly kind: string }): string {
  return group ? `${kind}.${group}` : kind;
}

export function groupKindOf(object: ValueMap): string {
  return groupKind(identityOf(object));
}

/** Equal for one object, at whichever version. */
export function keyOf({ object, address }: Step): string {
  return [groupKindOf(object), address.namespace ?? "", address.name].join("\n");
}

export function inStages(steps: readonly Step[]): Step[][] {
  const listed = new Set(STAGES.flat());
  const kinds = steps
    .map(({ object }) => groupKindOf(object))
    .map((kind) => (listed.has(kind) ? kind : OTHERS));
  return STAGES.map((stage) => steps.filter((_, index) => stage.includes(kinds[index] ?? OTHERS)));
}
