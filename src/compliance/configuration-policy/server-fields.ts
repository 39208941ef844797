// What is known of built-in fields beyond their schemas, by name. Neither table can make an object pass: a
// wrong entry turns NonCompliant into Unknown, or the reverse.
import type { Scalar } from "../../core/value.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Pointers in Go, for which `false`, `0` and `""` are not the same as nothing. */
export const KEEPS_ZERO: ReadonlySet<string> = new Set(
  words(`
    activeDeadlineSeconds allowPrivilegeEscalation allowVolumeExpansion automountServiceAccountToken backoffLimit
    enableServiceLinks fsGroup hostUsers immutable ingressClassName maxUnavailable minAvailable optional privileged
    readOnlyRootFilesystem replicas revisionHistoryLimit runAsGroup runAsNonRoot runAsUser setHostnameAsFQDN
    shareProcessNamespace suspend terminationGracePeriodSeconds tolerationSeconds ttlSecondsAfterFinished`),
);

/** Fields that a server may fill in with a value that depends on the rest of the object, or on the cluster. */
export const FILLED_IN: ReadonlySet<string> = new Set(
  words(`
    allocateLoadBalancerNodePorts apiGroup apiVersion attachRequired backoffLimit behavior clusterIP clusterIPs
    completionMode completions concurrencyPolicy conversion default defaultMode defaultRequest enableServiceLinks
    expirationSeconds externalTrafficPolicy failedJobsHistoryLimit failurePolicy failureThreshold finalizers
    fsGroupPolicy fsType healthCheckNodePort hostPort imagePullPolicy internalTrafficPolicy ipFamilies
    ipFamilyPolicy listKind manualSelector matchPolicy maxSurge maxUnavailable metrics minReplicas
    namespaceSelector nodePort objectSelector parallelism partition periodSeconds
    persistentVolumeClaimRetentionPolicy persistentVolumeReclaimPolicy podInfoOnMount podManagementPolicy
    podReplacementPolicy policyTypes preemptionPolicy priority progressDeadlineSeconds reclaimPolicy
    reinvocationPolicy requests requiresRepublish revisionHistoryLimit rollingUpdate scaleDown scaleUp scope
    seLinuxMount selectPolicy serviceAccount serviceAccountName sessionAffinityConfig singular storageCapacity
    strategy successThreshold successfulJobsHistoryLimit targetPort timeoutSeconds updateStrategy
    volumeBindingMode volumeLifecycleModes volumeMode whenDeleted whenScaled`),
);

/** Fields whose default is one of a few values, so that any other was put there by someone. */
export const DEFAULTS: ReadonlyMap<string, readonly Scalar[]> = new Map<string, Scalar[]>([
  ["dnsPolicy", ["ClusterFirst"]],
  ["path", ["/"]],
  ["port", [443]],
  ["protocol", ["TCP"]],
  ["replicas", [1]],
  ["restartPolicy", ["Always"]],
  ["schedulerName", ["default-scheduler"]],
  ["scheme", ["HTTP"]],
  ["sessionAffinity", ["None"]],
  ["terminationGracePeriodSeconds", [30]],
  ["terminationMessagePath", ["/dev/termination-log"]],
  ["terminationMessagePolicy", ["File"]],
  ["type", ["ClusterIP", "RollingUpdate"]],
]);
