// A small repository with one source of each format. Each holds a risk, so that misreading it changes the result.

export const adminBinding = (user: string) => `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: ${user}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-admin
subjects:
  - kind: User
    name: ${user}
`;

export const adminObject = (user: string) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { name: user },
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
  subjects: [{ kind: "User", name: user }],
});

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

const planned = { address: "kubernetes_manifest.a", mode: "managed", type: "kubernetes_manifest", name: "a" };

export const EVERY_FORMAT: Record<string, string> = {
  "fleetward.yaml": "clusters: clusters.yaml\nsources:\n  - path: sources\n",
  "clusters.yaml":
    "apiVersion: cluster.open-cluster-management.io/v1\nkind: ManagedCluster\nmetadata:\n  name: prod\n",
  "sources/plain/a.yaml": adminBinding("yaml"),
  "sources/plain/b.json": json(adminObject("json")),
  "sources/base/kustomization.yaml": "resources:\n  - a.yaml\n",
  "sources/base/a.yaml": adminBinding("kustomize"),
  "sources/policy/generator.yaml": `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata:
  name: a
policyDefaults:
  namespace: policies
  remediationAction: enforce
  placement:
    labelSelector:
      matchExpressions: []
policies:
  - name: a
    manifests:
      - path: input.yaml
        patches:
          - subjects:
              - {kind: User, name: generator}
  - name: b
    manifests:
      - path: raw.yaml
`,
  "sources/policy/input.yaml": adminBinding("unpatched"),
  "sources/policy/raw.yaml": `object-templates-raw: |
  {{- range (lookup "v1" "Namespace" "" "").items }}
  - complianceType: musthave
    objectDefinition: {apiVersion: v1, kind: Namespace, metadata: {name: {{ .metadata.name }} } }
  {{- end }}
`,
  "sources/package/Kptfile": `apiVersion: kpt.dev/v1
kind: Kptfile
pipeline:
  mutators:
    - image: registry.example.com/apply-setters:v0.2
      configPath: setters.yaml
`,
  "sources/package/setters.yaml":
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\ndata:\n  user: kpt\n",
  "sources/package/a.yaml": adminBinding("unset").replace(/\n$/, " # kpt-set: ${user}\n"),
  "sources/module/main.tf": `variable "user" {}
resource "kubectl_manifest" "heredoc" {
  yaml_body = <<-YAML
${adminBinding("${var.user}").replaceAll(/^(?=.)/gm, "    ")}  YAML
}
resource "kubernetes_manifest" "decoded" {
  manifest = yamldecode(file("\${path.module}/decoded.yaml"))
}
resource "kubectl_manifest" "template" {
  yaml_body = templatefile("\${path.module}/template.yaml", { user = "template" })
}
data "kubectl_file_documents" "split" {
  content = file("\${path.module}/split.yaml")
}
resource "kubectl_manifest" "split" {
  for_each  = data.kubectl_file_documents.split.manifests
  yaml_body = each.value
}
`,
  "sources/module/terraform.tfvars": 'user = "heredoc"\n',
  "sources/module/decoded.yaml": adminBinding("decoded"),
  "sources/module/template.yaml": adminBinding("${user}"),
  "sources/module/split.yaml": `${adminBinding("first")}---\n${adminBinding("second")}`,
  "sources/module/more.tf.json": json({
    resource: { kubernetes_manifest: { json: { manifest: adminObject("tf-json") } } },
  }),
  "sources/plan/plan.json": json({
    format_version: "1.2",
    terraform_version: "1.11.0",
    planned_values: {
      root_module: { resources: [{ ...planned, values: { manifest: adminObject("plan") } }] },
    },
  }),
  "sources/variables/prod.tfvars": `roles_list = []
cluster_roles_list = []
sa_list = []
bindings = [{
  type          = "cluster_role_binding"
  prefix        = "a"
  cluster_roles = ["cluster-admin"]
  users         = [{ name = "tfvars" }]
}]
`,
  "sources/access/a.yaml": `apiVersion: fleetward.dev/v1alpha1
kind: Access
metadata:
  name: a
spec:
  clusterRoleBindings:
    - name: access
      clusterRoles: [cluster-admin]
      subjects:
        - {kind: User, name: access}
`,
  "sources/network/rules.json": json([
    {
      kind: "compute#firewall",
      name: "ssh",
      network: "projects/p/global/networks/default",
      direction: "INGRESS",
      priority: 1000,
      sourceRanges: ["0.0.0.0/0"],
      allowed: [{ IPProtocol: "tcp", ports: ["22"] }],
    },
  ]),
};
