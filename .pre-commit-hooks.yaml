- id: fleetward-check
  name: fleetward check
  description: Finds mistakes and risks in fleet policies, RBAC, Terraform, PassSecrets and firewall rules.
  language: node
  entry: fleetward check
  # A file is judged as part of its root, and deleting one can break another.
  pass_filenames: false
  always_run: true
