// A fleet with every format and no finding, into which tests put one mistake at a time.
export const [GENERATOR, APP, HUB, SECRET, TF, CRD] = [
  "hub/generator.yaml",
  "hub/manifests/app.yaml",
  "manual/policies.yaml",
  "direct/secret.yaml",
  "bundle/main.tf",
  "direct/widgets.yaml",
];

export const FLEET = {
  "fleetward.yaml": `clusters:
  hub: {}
  east: {env: prod, region: east}
  west: {env: prod, region: west}
  lab: {env: staging}
sources:
  - {path: hub, to: hub}
  - {path: manual, to: hub}
  - {path: direct, to: {env: prod}}
  - {path: bundle, to: {env: prod}}
`,
  [GENERATOR]: `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: apps}
policyDefaults:
  namespace: policies
  remediationAction: enforce
  placement:
    labelSelector:
      env: prod
policies:
  - name: app
    severity: high
    manifests:
      - path: manifests/app.yaml
`,
  [APP]: `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: retail
  labels: {tier: front}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: shop
          imagePullPolicy: Always
          resources: {limits: {memory: 128Mi}}
`,
  [HUB]: `apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata: {name: limits, namespace: policies}
spec:
  disabled: false
  remediationAction: enforce
  dependencies:
    - {apiVersion: policy.open-cluster-management.io/v1, kind: Policy, name: app, compliance: Compliant}
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        metadata: {name: settings}
        spec:
          namespaceSelector: {include: [retail]}
          object-templates:
            - complianceType: musthave
              objectDefinition:
                apiVersion: v1
                kind: ConfigMap
                metadata: {name: flags}
                data: {mode: strict}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: production, namespace: policies}
spec:
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels: {env: prod}
          matchExpressions:
            - key: region
              operator: In
              values: [east, west]
---
apiVersion: policy.open-cluster-management.io/v1beta1
kind: PolicySet
metadata: {name: basics, namespace: policies}
spec:
  policies: [limits]
---
apiVersion: policy.open-cluster-management.io/v1
kind: PlacementBinding
metadata: {name: bind, namespace: policies}
placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: production}
subjects:
  - {apiGroup: policy.open-cluster-management.io, kind: PolicySet, name: basics}
`,
  [SECRET]: `apiVersion: secrets.premiscale.com/v1alpha1
kind: PassSecret
metadata: {name: orders, namespace: vault}
spec:
  encryptedData:
    token: retail/orders
  managedSecret:
    metadata:
      name: orders-token
      namespace: retail
    type: Opaque
`,
  [CRD]: `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size, colour]
              properties:
                size: {type: integer}
                colour: {type: string, enum: [red, blue], default: red}
                port: {x-kubernetes-int-or-string: true}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: one, namespace: retail}
spec: {size: 3, port: http, extra: {anything: [1]}}
`,
  [TF]: `resource "kubectl_manifest" "service" {
  yaml_body = <<-EOT
    apiVersion: v1
    kind: Service
    metadata: {name: shop, namespace: retail}
    spec:
      type: ClusterIP
      ports:
        - port: 80
  EOT
}
`,
};
