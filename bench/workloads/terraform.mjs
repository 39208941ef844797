import { writeFiles } from "./files.mjs";

const team = (i) => `
resource "kubectl_manifest" "role_${i}" {
  yaml_body = <<-YAML
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: team-${i}
      namespace: \${var.namespace}
      labels: \${jsonencode(local.labels)}
    rules:
      - apiGroups: [apps]
        resources: [deployments, statefulsets]
        verbs: [get, list, watch]
  YAML
}

resource "kubernetes_role_binding_v1" "team_${i}" {
  metadata {
    name      = "team-${i}"
    namespace = var.namespace
    labels    = local.labels
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = kubectl_manifest.role_${i}.name
  }
  subject {
    kind = "Group"
    name = "team-${i}"
  }
}
`;

/** A root module with every resource written out: roles as heredocs, and typed bindings that refer to them. */
export function writeTerraform(folder, count) {
  const head = 'variable "namespace" { default = "apps" }\nlocals { labels = { owner = "platform" } }\n';
  writeFiles(folder, { "main.tf": head + Array.from({ length: count }, (_, i) => team(i)).join("") });
}
