roles_list = [
  {
    name      = "deployer"
    namespace = "team"
    rules = [
      { api_groups = [""], resources = ["pods", "services"], verbs = ["get", "list", "watch"] },
      { api_groups = ["apps"], resources = ["deployments"], verbs = ["patch"], resource_names = ["app"] },
    ]
  },
]
cluster_roles_list = []
sa_list            = []
bindings = [
  {
    type       = "role_binding"
    prefix     = "team"
    namespaces = ["team"]
    roles      = ["deployer"]
    users      = [{ name = "user", group = "team" }]
    groups     = ["group"]
  },
]
