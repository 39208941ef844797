// Stand-ins for pass-operator's two charts, with what matters to a migration: who owns the CRD and the key
// Secrets, the values that annotate those, and a Deployment that an upgrade scales up again.

const chart = (name: string) => JSON.stringify({ apiVersion: "v2", name, version: "1.0.0" });

const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "passsecrets.secrets.premiscale.com" },
  spec: {
    group: "secrets.premiscale.com",
    scope: "Namespaced",
    names: { kind: "PassSecret", plural: "passsecrets" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: {
            type: "object",
            properties: { spec: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
          },
        },
      },
    ],
  },
};

const labels = { app: "old" };
const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "pass-operator" },
  spec: {
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "old", image: "old" }] } },
  },
};

const KEYS = `
{{- range $kind, $key := pick .Values.operator "gpg" "ssh" }}
{{- if $key.createSecret }}
{{- $metadata := dict "name" (printf "private-%s-key" $kind) "annotations" $key.annotations }}
{{- $data := dict "ssh-privatekey" $key.value }}
{{- if eq $kind "gpg" }}{{ $_ := set $data "passphrase" (b64enc $key.passphrase) }}{{ end }}
---
{{ dict "apiVersion" "v1" "kind" "Secret" "type" "kubernetes.io/ssh-auth" "immutable" true "metadata" $metadata "data" $data | toYaml }}
{{- end }}
{{- end }}
`;

/** For `folder`. */
export const OLD_CHARTS = {
  "pass-operator-crds/Chart.yaml": chart("pass-operator-crds"),
  "pass-operator-crds/templates/crd.yaml": JSON.stringify(CRD, null, 1),
  "pass-operator/Chart.yaml": chart("pass-operator"),
  "pass-operator/values.yaml": "operator: {gpg: {createSecret: false}, ssh: {createSecret: false}}",
  "pass-operator/templates/deployment.yaml": JSON.stringify(DEPLOYMENT, null, 1),
  "pass-operator/templates/keys.yaml": KEYS,
};
