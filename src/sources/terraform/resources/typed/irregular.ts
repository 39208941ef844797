// Where hashicorp/kubernetes 3.1 departs from the rule in mapping.ts. A key is `ARGUMENT`, or `BLOCK.ARGUMENT`.
import { RBAC_GROUP } from "../../../../core/well-known.ts";

/** These resources still use an API version that Kubernetes has removed. The fields are those of its successor. */
export const OLD_VERSIONS = new Map([
  ["certificate_signing_request", "certificates.k8s.io/v1beta1"],
  ["cron_job", "batch/v1beta1"],
  ["csi_driver", "storage.k8s.io/v1beta1"],
  ["horizontal_pod_autoscaler_v2beta2", "autoscaling/v2beta2"],
  ["ingress", "extensions/v1beta1"],
  ["pod_disruption_budget", "policy/v1beta1"],
]);

export const FIELD_NAMES = new Map([
  ["ceph_monitors", "monitors"],
  ["data_disk_uri", "diskURI"],
  ["endpoints_name", "endpoints"],
  ["rados_user", "user"],
  ["rbd_image", "image"],
  ["rbd_pool", "pool"],
  ["storage_provisioner", "provisioner"],
  ["spec.strategy", "updateStrategy"],
]);

/** The arguments of these blocks are fields of the block around them. */
export const INLINED = new Set(["persistent_volume_source", "object_selector.label_selector"]);

/** These tell the provider what to do, or hold what it read back. */
export const NOT_SENT =
  /^(kubernetes_\w+\.(id|timeouts|status|wait_\w+|auto_approve|target_state|default_secret_name)|metadata\.(uid|generation|resource_version))$/;

/** The provider takes these and the API has them, but the provider does not pass them on. */
export const NEVER_SENT = new Set(["volume.ceph_fs", "validations.reason"]);

/** Written as text, in octal. */
export const FILE_MODES = new Set(["default_mode", "mode"]);

export const ALLOWED = new Map([
  ["role_ref.api_group", [RBAC_GROUP]],
  ["role_ref.kind", ["Role", "ClusterRole"]],
]);

/** The provider cannot tell `false`, 0 or an empty block from an unset argument. For these it sends that value in both cases. */
export const ZERO_IS_SENT = new Set([
  "allow_privilege_escalation",
  "allow_volume_expansion",
  "attach_required",
  "automount_service_account_token",
  "backoff_limit",
  "condition.ready",
  "condition.serving",
  "condition.terminating",
  "enable_service_links",
  "failed_jobs_history_limit",
  "host_process",
  "kubernetes_config_map.immutable",
  "kubernetes_priority_class.value",
  "manual_selector",
  "optional",
  "parallelism",
  "partition",
  "pod_info_on_mount",
  "privileged",
  "read_only_root_filesystem",
  "revision_history_limit",
  "run_as_non_root",
  "share_process_namespace",
  "spec.behavior",
  "stabilization_window_seconds",
  "successful_jobs_history_limit",
  "suspend",
  "termination_grace_period_seconds",
]);

export const WRITTEN_ZERO_IS_SENT = new Set(["progress_deadline_seconds", "replicas"]);

/** Sent only when another argument of the block has a certain value, and then even as 0. */
export const ONLY_WITH = new Map([
  ["allocate_load_balancer_node_ports", ["type", "LoadBalancer"]],
  ["load_balancer_class", ["type", "LoadBalancer"]],
  ["backoff_limit_per_index", ["completion_mode", "Indexed"]],
  ["max_failed_indexes", ["completion_mode", "Indexed"]],
  ["localhost_profile", ["type", "Localhost"]],
  ["target.average_utilization", ["type", "Utilization"]],
  ["target.average_value", ["type", "AverageValue"]],
  ["target.value", ["type", "Value"]],
]);
