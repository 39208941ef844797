terraform {
  required_providers {
    kubectl    = { source = "alekc/kubectl" }
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}

variable "namespace" {
  type    = string
  default = "logging"
}

variable "watched_namespaces" {
  description = "The namespaces whose pod logs the agent may read."
  type        = set(string)
  default     = ["web"]
}

resource "kubernetes_namespace_v1" "home" {
  metadata {
    name   = var.namespace
    labels = { "pod-security.kubernetes.io/enforce" = "restricted" }
  }
}

resource "kubernetes_service_account_v1" "agent" {
  metadata {
    name      = "log-agent"
    namespace = kubernetes_namespace_v1.home.metadata[0].name
  }
}

resource "kubectl_manifest" "reader" {
  yaml_body = <<-YAML
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: log-agent
    rules:
      - apiGroups: [""]
        resources: [pods]
        verbs: [list, watch]
      - apiGroups: [""]
        resources: [pods/log]
        verbs: [get]
  YAML
}

resource "kubernetes_role_binding_v1" "reader" {
  for_each = var.watched_namespaces

  metadata {
    name      = "log-agent"
    namespace = each.key
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = kubectl_manifest.reader.kind
    name      = kubectl_manifest.reader.name
  }
  subject {
    kind      = "ServiceAccount"
    name      = kubernetes_service_account_v1.agent.metadata[0].name
    namespace = kubernetes_service_account_v1.agent.metadata[0].namespace
  }
}
