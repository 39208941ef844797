// A module with the typed resources of hashicorp/kubernetes that a current API server takes.

const pod = (extra = "") => `
  spec {
    ${extra}
    automount_service_account_token  = false
    termination_grace_period_seconds = 0
    host_pid                         = true
    node_selector                    = { pool = 1 }
    security_context {
      run_as_user         = 0
      fs_group            = "2000"
      supplemental_groups = [7]
      seccomp_profile { type = "RuntimeDefault" }
    }
    image_pull_secrets { name = "registry" }
    toleration {
      key                = "spot"
      effect             = "NoExecute"
      toleration_seconds = 30
    }
    affinity {
      pod_anti_affinity {
        required_during_scheduling_ignored_during_execution {
          topology_key = "kubernetes.io/hostname"
          label_selector { match_labels = local.labels }
          namespace_selector {}
        }
      }
    }
    init_container {
      name    = "prepare"
      image   = "prepare:1"
      command = ["true", ""]
    }
    container {
      name  = "main"
      image = "main:1"
      port {
        name           = "web"
        container_port = 8080
      }
      env {
        name  = "EMPTY"
        value = ""
      }
      env {
        name = "TOKEN"
        value_from {
          secret_key_ref {
            name = "token"
            key  = "value"
          }
        }
      }
      env_from {
        config_map_ref { name = "settings" }
      }
      resources { limits = { cpu = "500m", memory = "1Gi" } }
      security_context {
        allow_privilege_escalation = false
        capabilities { drop = ["ALL"] }
      }
      liveness_probe {
        http_get {
          path = "/"
          port = "web"
        }
      }
      readiness_probe {
        tcp_socket { port = 8080 }
      }
      volume_mount {
        name       = "keys"
        mount_path = "/keys"
        read_only  = true
      }
    }
    volume {
      name = "keys"
      secret {
        secret_name  = "keys"
        default_mode = "0400"
      }
    }
    volume {
      name = "scratch"
      empty_dir {}
    }
    volume {
      name = "several"
      projected {
        sources {
          service_account_token { path = "token" }
          config_map { name = "settings" }
          secret { name = "keys" }
        }
      }
    }
  }`;

const template = (extra = "") => `template {\n  metadata { labels = local.labels }\n${pod(extra)}\n}`;
const SELECTOR = "selector { match_labels = local.labels }";
const NO_WAIT = "wait_for_rollout = false";

const workload = (extra) => `${NO_WAIT}\nspec {\n${extra}\n${SELECTOR}\n${template()}\n}`;

const CLAIM = `spec {
  access_modes = ["ReadWriteOnce"]
  resources { requests = { storage = "1Gi" } }
}`;

const WEBHOOK = `webhook {
  name                      = "hook.example.com"
  admission_review_versions = ["v1"]
  side_effects              = "None"
  client_config {
    ca_bundle = "plain text"
    service {
      name      = "hook"
      namespace = "default"
    }
  }
  object_selector {
    match_expressions {
      key      = "hooked"
      operator = "Exists"
    }
  }
  rule {
    api_groups   = ["", "example.com"]
    api_versions = ["v9"]
    operations   = ["CREATE"]
    resources    = ["nothings"]
  }
}`;

const SCALED = `max_replicas = 4
  scale_target_ref {
    api_version = "apps/v1"
    kind        = "Deployment"
    name        = "web"
  }`;

/** By type. With `[_v1]`, both spellings are made. */
const BODIES = {
  "deployment[_v1]": workload(`replicas = 0\nstrategy {\nrolling_update { max_surge = 2 }\n}`),
  daemonset: workload(`strategy { type = "OnDelete" }`),
  daemon_set_v1: workload(""),
  "stateful_set[_v1]": workload(
    `service_name = "web"\nvolume_claim_template {\nmetadata { name = "data" }\n${CLAIM}\n}`,
  ),
  "job[_v1]": `wait_for_completion = false\nspec {\nbackoff_limit = 0\nttl_seconds_after_finished = 60\n${template()}\n}`,
  cron_job_v1: `spec {
    schedule = "0 * * * *"
    timezone = "Etc/UTC"
    job_template {
      metadata {}
      spec {
        completion_mode = "Indexed"
        ${template()}
      }
    }
  }`,
  "pod[_v1]": `target_state = ["Pending"]\n${pod()}`,
  "replication_controller[_v1]": `spec {\nreplicas = 0\nselector = local.labels\n${template()}\n}`,
  service: `spec {
    selector = local.labels
    port {
      port        = 80
      target_port = "web"
    }
  }`,
  service_v1: `wait_for_load_balancer = false
  spec {
    type                              = "LoadBalancer"
    allocate_load_balancer_node_ports = false
    load_balancer_source_ranges       = ["10.0.0.0/8"]
    port {
      port        = 443
      target_port = 8443
    }
  }`,
  ingress_v1: `spec {
    tls { hosts = ["shop.example.com"] }
    rule {
      host = "shop.example.com"
      http {
        path {
          path = "/"
          backend {
            service {
              name = "web"
              port { number = 80 }
            }
          }
        }
      }
    }
  }`,
  "ingress_class[_v1]": `spec { controller = "example.com/ingress" }`,
  "network_policy[_v1]": `spec {
    pod_selector {}
    policy_types = ["Ingress", "Egress"]
    ingress {}
    egress {
      ports {
        port     = 8000
        end_port = 9000
      }
      ports { port = "dns" }
      to {
        namespace_selector {}
        pod_selector { match_labels = local.labels }
      }
      to {
        ip_block {
          cidr   = "10.0.0.0/8"
          except = ["10.1.0.0/16"]
        }
      }
    }
  }`,
  "endpoints[_v1]": `subset {
    address { ip = "10.0.0.4" }
    port { port = 80 }
  }`,
  endpoint_slice_v1: `address_type = "IPv4"
  endpoint {
    addresses = ["10.0.0.4"]
    condition { ready = true }
  }
  port {
    name         = "web"
    port         = "80"
    app_protocol = "http"
  }`,
  "mutating_webhook_configuration[_v1]": WEBHOOK,
  "validating_webhook_configuration[_v1]": WEBHOOK,
  "horizontal_pod_autoscaler[_v1]": `spec {\n${SCALED}\ntarget_cpu_utilization_percentage = 70\n}`,
  horizontal_pod_autoscaler_v2: `spec {
    ${SCALED}
    metric {
      type = "Resource"
      resource {
        name = "cpu"
        target {
          type                = "Utilization"
          average_utilization = 70
        }
      }
    }
  }`,
  pod_disruption_budget_v1: `spec {\nmax_unavailable = "20%"\n${SELECTOR}\n}`,
  "limit_range[_v1]": `spec {\nlimit {\ntype = "PersistentVolumeClaim"\nmax = { storage = "9Gi" }\n}\n}`,
  // With a limit, the provider waits for a controller.
  "resource_quota[_v1]": `spec { scopes = ["BestEffort"] }`,
  "persistent_volume_claim[_v1]": `wait_until_bound = false\n${CLAIM}`,
  "storage_class[_v1]": `storage_provisioner = "example.com/disk"\nallow_volume_expansion = false\nparameters = { type = "fast" }`,
  csi_driver_v1: `spec { attach_required = false }`,
  "priority_class[_v1]": "value = 0",
  runtime_class_v1: `handler = "sandbox"`,
};

const POLICY = `resource "kubernetes_validating_admission_policy_v1" "it" {
  metadata = { name = "typed" }
  spec = {
    audit_annotations = []
    failure_policy    = "Fail"
    validations       = [{ expression = "true", message = "never" }]
    match_constraints = {
      object_selector = { label_selector = { match_labels = local.labels } }
      resource_rules  = [{ api_groups = [""], api_versions = ["v1"], operations = ["CREATE"], resources = ["pods"] }]
    }
  }
}`;

export const TYPED_RESOURCES = Object.entries(BODIES)
  .flatMap(([spelt, body]) => {
    const types = new Set([spelt.replace("[_v1]", ""), spelt.replace(/[[\]]/g, "")]);
    return [...types].map(
      (type) =>
        `resource "kubernetes_${type}" "it" {\nmetadata { name = "${type.replaceAll("_", "-")}" }\n${body}\n}`,
    );
  })
  .concat(POLICY);
