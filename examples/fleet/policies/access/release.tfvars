# Variables of the Terraform module nxs-k8s-rbac-creator, which is not needed to build them.
roles_list = [{
  name      = "scale"
  namespace = "web"
  rules = [
    { api_groups = ["apps"], resources = ["deployments"], verbs = ["get", "list"] },
    { api_groups = ["apps"], resources = ["deployments/scale"], verbs = ["get", "patch"] },
  ]
}]

cluster_roles_list = []
sa_list            = []

bindings = [{
  type       = "role_binding"
  prefix     = "release"
  namespaces = ["web"]
  roles      = ["scale"]
  groups     = ["release-managers"]
}]
