# yaml-language-server: $schema=../../../schemas/policy-generator.json
apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata:
  name: baseline
placementBindingDefaults:
  name: baseline
policyDefaults:
  namespace: policies
  remediationAction: enforce
  pruneObjectBehavior: DeleteIfCreated
  severity: medium
  categories: [AC Access Control]
  controls: [AC-6 Least Privilege]
  placement:
    name: workload-clusters
    labelSelector:
      matchExpressions:
        - {key: env, operator: In, values: [staging, prod]}
policies:
  - name: web-namespace
    categories: [SC System and Communications Protection]
    controls: [SC-7 Boundary Protection]
    manifests:
      - path: manifests/web-namespace.yaml
      - path: manifests/default-deny.yaml
        patches:
          - metadata:
              namespace: web

  - name: support-access
    placement:
      name: support-clusters
      labelSelector:
        env: staging
    manifests:
      - path: manifests/support.yaml

  # Access files are expanded into roles and bindings, and then wrapped like any manifest.
  - name: team-access
    dependencies:
      - name: web-namespace
    manifests:
      - path: access/web-team.yaml
      - path: access/release.tfvars

  - name: log-agent
    manifests:
      - path: log-agent # a Terraform folder

  - name: web-database
    placement:
      name: prod-clusters
      labelSelector:
        env: prod
    manifests:
      - path: manifests/database.yaml

  # The hub manages the cloud network.
  - name: bastion-ssh
    categories: [SC System and Communications Protection]
    controls: [SC-7 Boundary Protection]
    placement:
      name: hub-cluster
      labelSelector:
        name: hub
    manifests:
      - path: manifests/bastion-ssh.yaml
