# yaml-language-server: $schema=../../schemas/fleetward.json
version: 1
clusters:
  hub: {}
  prod-1: {env: prod}
  prod-2: {env: prod}
  staging-1: {env: staging}
sources:
  - {path: policies, to: hub} # placements carry the policies onward
  - {path: store} # a pass store: it gives no objects, only recipients
  - {path: network, to: hub} # the operator there keeps the VPC's rules
