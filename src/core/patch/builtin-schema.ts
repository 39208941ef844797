// Written by scripts/merge-keys.mjs from the Kubernetes API schema (Apache-2.0) in Kustomize. Do not edit.
// Kustomize v5.8.1, {title:Kubernetes,version:v1.21.2}

/** `Kind:Type` by apiVersion. `!` marks a kind without namespaces, and the type `Object` is left out. */
export const KINDS: Readonly<Record<string, string>> = {
  "admissionregistration.k8s.io/v1":
    "!MutatingWebhookConfiguration:WebhookConfiguration !ValidatingWebhookConfiguration:WebhookConfiguration",
  "admissionregistration.k8s.io/v1beta1":
    "!MutatingWebhookConfiguration:WebhookConfiguration !ValidatingWebhookConfiguration:WebhookConfiguration",
  "apiextensions.k8s.io/v1": "!CustomResourceDefinition",
  "apiextensions.k8s.io/v1beta1": "!CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "!APIService:ObjectWithStatus",
  "apiregistration.k8s.io/v1beta1": "!APIService:ObjectWithStatus",
  "apps/v1":
    "ControllerRevision DaemonSet:Workload Deployment:Workload ReplicaSet:Workload StatefulSet:Workload",
  "authentication.k8s.io/v1": "TokenRequest TokenReview",
  "authentication.k8s.io/v1beta1": "TokenReview",
  "authorization.k8s.io/v1":
    "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  "authorization.k8s.io/v1beta1":
    "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  "autoscaling/v1": "HorizontalPodAutoscaler Scale",
  "autoscaling/v2beta1": "HorizontalPodAutoscaler",
  "autoscaling/v2beta2": "HorizontalPodAutoscaler",
  "batch/v1": "CronJob:CronJob Job:Workload",
  "batch/v1beta1": "CronJob:CronJob",
  "certificates.k8s.io/v1": "!CertificateSigningRequest",
  "certificates.k8s.io/v1beta1": "!CertificateSigningRequest",
  "coordination.k8s.io/v1": "Lease",
  "coordination.k8s.io/v1beta1": "Lease",
  "discovery.k8s.io/v1": "EndpointSlice",
  "discovery.k8s.io/v1beta1": "EndpointSlice",
  "events.k8s.io/v1": "Event",
  "events.k8s.io/v1beta1": "Event",
  "extensions/v1beta1": "Ingress",
  "flowcontrol.apiserver.k8s.io/v1beta1": "!FlowSchema !PriorityLevelConfiguration",
  "networking.k8s.io/v1": "!IngressClass Ingress NetworkPolicy",
  "networking.k8s.io/v1beta1": "!IngressClass Ingress",
  "node.k8s.io/v1": "!RuntimeClass",
  "node.k8s.io/v1beta1": "!RuntimeClass",
  "policy/v1": "PodDisruptionBudget:ObjectWithStatus",
  "policy/v1beta1": "!PodSecurityPolicy Eviction PodDisruptionBudget:ObjectWithStatus",
  "rbac.authorization.k8s.io/v1": "!ClusterRole !ClusterRoleBinding Role RoleBinding",
  "rbac.authorization.k8s.io/v1beta1": "!ClusterRole !ClusterRoleBinding Role RoleBinding",
  "scheduling.k8s.io/v1": "!PriorityClass",
  "scheduling.k8s.io/v1beta1": "!PriorityClass",
  "storage.k8s.io/v1": "!CSIDriver !CSINode:CSINode !StorageClass !VolumeAttachment",
  "storage.k8s.io/v1beta1": "!CSIDriver !CSINode:CSINode !StorageClass !VolumeAttachment CSIStorageCapacity",
  v1: "!ComponentStatus:ComponentStatus !Namespace:ObjectWithStatus !Node:Node !PersistentVolume Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim:ObjectWithStatus Pod:Pod PodTemplate:PodTemplate ReplicationController:Workload ResourceQuota Secret Service:Service ServiceAccount:ServiceAccount",
};

/** The fields that lead to a merged list, as `field:Type`. A merged list has its keys in brackets. */
export const TYPES: Readonly<Record<string, string>> = {
  CSINode: "metadata:ObjectMeta spec:CSINodeSpec",
  CSINodeSpec: "drivers[name]",
  ComponentStatus: "conditions[type] metadata:ObjectMeta",
  Container: "env[name] ports[containerPort,protocol] volumeDevices[devicePath] volumeMounts[mountPath]",
  CronJob: "metadata:ObjectMeta spec:CronJobSpec",
  CronJobSpec: "jobTemplate:JobTemplateSpec",
  EphemeralContainer: "env[name] volumeDevices[devicePath] volumeMounts[mountPath]",
  EphemeralVolumeSource: "volumeClaimTemplate:Object",
  JobTemplateSpec: "metadata:ObjectMeta spec:WorkloadSpec",
  Node: "metadata:ObjectMeta spec:NodeSpec status:NodeStatus",
  NodeSpec: "podCIDRs[]",
  NodeStatus: "addresses[type] conditions[type]",
  Object: "metadata:ObjectMeta",
  ObjectMeta: "finalizers[] ownerReferences[uid]",
  ObjectWithStatus: "metadata:ObjectMeta status:Status",
  Pod: "metadata:ObjectMeta spec:PodSpec status:PodStatus",
  PodSpec:
    "containers[name]:Container ephemeralContainers[name]:EphemeralContainer hostAliases[ip] imagePullSecrets[name] initContainers[name]:Container topologySpreadConstraints[topologyKey,whenUnsatisfiable] volumes[name]:Volume",
  PodStatus: "conditions[type] podIPs[ip]",
  PodTemplate: "metadata:ObjectMeta template:PodTemplateSpec",
  PodTemplateSpec: "metadata:ObjectMeta spec:PodSpec",
  Service: "metadata:ObjectMeta spec:ServiceSpec status:Status",
  ServiceAccount: "metadata:ObjectMeta secrets[name]",
  ServiceSpec: "ports[port,protocol]",
  Status: "conditions[type]",
  Volume: "ephemeral:EphemeralVolumeSource",
  WebhookConfiguration: "metadata:ObjectMeta webhooks[name]",
  Workload: "metadata:ObjectMeta spec:WorkloadSpec status:Status",
  WorkloadSpec: "template:PodTemplateSpec",
};
