# Uses the common features once each, so that their compiled code is in the cache.
apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata:
  name: warm-up
placementBindingDefaults:
  name: warm-up
policyDefaults:
  namespace: policies
  severity: medium
  evaluationInterval: { compliant: 30m, noncompliant: 45s }
  placement:
    labelSelector:
      matchLabels:
        env: "prod"
policySetDefaults:
  placement:
    labelSelector:
      matchLabels:
        env: prod
policies:
  - name: plain
    remediationAction: enforce
    policySets: [baseline]
    manifests:
      - path: manifests
  - name: patched
    dependencies:
      - name: plain
    manifests:
      - path: manifests/workload.yaml
        patches:
          - spec:
              template:
                spec:
                  containers:
                    - name: agent
                      image: registry.example.com/agent:2
