// Each place in which a source may keep a secret. `SECRET` marks the secret, and `PLAIN` an ordinary value beside it.
import { configMap, configuration, entry, object } from "./policies.ts";

export const [SECRET, PLAIN] = ["zqmarker", "plainvalue"];

const labels = { metadata: { labels: { note: PLAIN } } };
const pod = (name, container) =>
  object("v1", "Pod", `web/${name}`, { spec: { containers: [{ name: "a", image: PLAIN, ...container }] } });
const route = (name, key = SECRET) =>
  object("route.openshift.io/v1", "Route", `web/${name}`, { spec: { host: PLAIN, tls: { key } } });
const pem = `-----BEGIN RSA PRIVATE KEY-----\n${SECRET.repeat(8)}\n${SECRET}==\n-----END RSA PRIVATE KEY-----\n`;
const base64 = (text) => Buffer.from(text).toString("base64");

export const OBJECTS_WITH_SECRETS = {
  "a Secret": object("v1", "Secret", "web/a", { ...labels, stringData: { a: SECRET } }),
  "a Route": route("a"),
  "an OAuthClient": object("oauth.openshift.io/v1", "OAuthClient", "a", {
    secret: SECRET,
    additionalSecrets: [`${SECRET}2`],
    redirectURIs: [PLAIN],
  }),
  "Config Connector's inline value": object("sql.cnrm.cloud.google.com/v1beta1", "SQLInstance", "web/a", {
    spec: { rootPassword: { value: SECRET }, settings: { databaseFlags: [{ name: "a", value: PLAIN }] } },
  }),
  "a store of fake entries": object("external-secrets.io/v1", "SecretStore", "web/a", {
    spec: { provider: { fake: { data: [{ key: PLAIN, value: SECRET }] } } },
  }),
  "a private key": configMap("web/key", { text: `${PLAIN}\n${pem}` }),
  "an encoded private key": configMap("web/encoded", { text: `${PLAIN} data:;base64,${base64(pem)}` }),
  "a password in an address": configMap("web/address", { url: `postgres://app:${SECRET}@${PLAIN}/db` }),
  "a password in a query": configMap("web/query", { url: `jdbc:x://${PLAIN}/db?user=a&password=${SECRET}` }),
  "a password in a file": configMap("web/file", { "a.ini": `host = ${PLAIN}\npassword = ${SECRET}\n` }),
  "a token by its form": configMap("web/token", { text: `${PLAIN} ghp_${SECRET.repeat(4)}` }),
  "a chart's values": object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web/a", {
    spec: { values: { adminPassword: SECRET, existingSecret: PLAIN } },
  }),
  "a variable": pod("variable", { env: [{ name: "DB_PASSWORD", value: SECRET }] }),
  "a flag": pod("flag", { args: [`--client-secret=${SECRET}`, "--token", `${SECRET}2`] }),
  "an object in a Template": object("template.openshift.io/v1", "Template", "web/a", {
    objects: [route("b"), route("c", "${TLS}")],
    parameters: [{ name: "TLS", value: `${SECRET}2` }],
  }),
  "an object in a ManifestWork": object("work.open-cluster-management.io/v1", "ManifestWork", "web/a", {
    spec: { workload: { manifests: [route("d")] } },
  }),
  "a manifest as text": configMap("web/manifest", { text: JSON.stringify(route("e")), other: PLAIN }),
  "a patch": object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "web/a", {
    spec: {
      path: PLAIN,
      patches: [{ target: { kind: "Route" }, patch: `- {op: add, path: /spec/tls/key, value: ${SECRET}}` }],
    },
  }),
};

export const WRAPPERS = {
  plainly: (objects) => objects,
  "in a List": (items) => [{ apiVersion: "v1", kind: "List", items }],
  "in a policy": (objects) => [
    configuration(
      "all",
      objects.map((each) => entry("musthave", each)),
    ),
  ],
};

export const admins = (name, subject) => `resource "kubernetes_cluster_role_binding_v1" "${name}" {
  metadata { name = "${name}" }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "cluster-admin"
  }
  subject {
    kind = "User"
    name = ${subject}
  }
}
`;

/** Uses a Terraform expression as a subject, a name, a namespace, a key and a value, plainly and transformed. */
export const usesOf = (value) => `${admins("plain", `"${PLAIN}"`)}${admins("whole", value)}
${admins("encoded", `base64encode(${value})`)}${admins("reversed", `upper(strrev(${value}))`)}
${admins("account", `"system:serviceaccount:web:\${${value}}x"`)}
resource "kubernetes_config_map_v1" "a" {
  metadata {
    name      = ${value}
    namespace = "in-\${${value}}"
  }
  data = { (${value}) = ${value} }
}
resource "kubectl_manifest" "b" {
  yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: \${upper(${value})}}, \${${value}}: 1}"
}
`;

const binding = (name) => `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ${name}-admins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: User, name: ${name}}]
`;
const generator = `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: a}
policyDefaults: {namespace: policies, remediationAction: enforce}
policies: [{name: a, manifests: [{path: local.yaml}, {path: plain.yaml}]}]
`;
const planned = (name, index) => ({
  address: `kubectl_manifest.a[${index}]`,
  mode: "managed",
  type: "kubectl_manifest",
  values: { yaml_body: binding(name) },
  sensitive_values: { yaml_body: true },
});
const manifests = { "app/local.yaml": binding(SECRET), "app/plain.yaml": binding(PLAIN) };
const firewall = `resource "google_compute_firewall" "a" {
  name          = var.word
  network       = "${PLAIN}"
  source_ranges = ["0.0.0.0/0"]
  allow { protocol = "tcp" }
}
`;

/** Git ignores every file named `local.*`. A value of `{ link }` is a symbolic link. */
export const SOURCES_WITH_SECRETS = {
  "a sensitive variable": {
    files: { "app/main.tf": `variable "word" { sensitive = true }\n${usesOf("var.word")}` },
    flags: [`--var=word=${SECRET}`],
  },
  "a plan": {
    files: {
      "plan.json": JSON.stringify({
        format_version: "1.2",
        terraform_version: "1.11.0",
        variables: { word: { value: SECRET } },
        configuration: { root_module: { variables: { word: { sensitive: true } } } },
        planned_values: { root_module: { resources: [SECRET, PLAIN].map(planned) } },
      }),
    },
  },
  "file()": { files: { "local.txt": SECRET, "app/main.tf": usesOf('file("../local.txt")') } },
  "nonsensitive(file()) through a link": {
    files: {
      "local.txt": `${SECRET}\n`,
      "app/link": { link: "../local.txt" },
      "app/main.tf": usesOf('nonsensitive(trimspace(file("link")))'),
    },
  },
  "templatefile()": {
    files: { "app/local.tpl": SECRET, "app/main.tf": usesOf('templatefile("local.tpl", {})') },
  },
  "an automatic variable file": {
    files: {
      "app/local.auto.tfvars": `word = "${SECRET}"`,
      "app/main.tf": `variable "word" {}\n${usesOf("var.word")}${firewall}`,
    },
  },
  "--var-file": {
    files: {
      "local.json": `{"word": "${SECRET}"}`,
      "app/main.tf": `variable "word" {}\n${usesOf("var.word")}`,
    },
    flags: ["--var-file=local.json"],
  },
  "a module's own file": {
    files: { "app/local.tf": `locals { word = "${SECRET}" }`, "app/main.tf": usesOf("local.word") },
  },
  "a kustomization's resource": {
    files: { ...manifests, "app/kustomization.yaml": "namePrefix: a\nresources: [local.yaml, plain.yaml]" },
  },
  "a kustomization's generators, patch and replacement": {
    files: {
      "app/plain.yaml": `${binding(PLAIN)}---\n${binding("patched")}---\n${binding("replaced")}`,
      "app/local.env": `WORD=${SECRET}\n${SECRET}key=1\n`,
      "app/local.patch": `- {op: replace, path: /subjects/0/name, value: ${SECRET}2}`,
      "app/kustomization.yaml": `resources: [plain.yaml]
configMapGenerator: [{name: a, envs: [local.env], files: [local.patch]}]
secretGenerator: [{name: a, envs: [local.env]}]
patches: [{path: local.patch, target: {name: patched-admins}}]
replacements:
  - source: {kind: Secret, fieldPath: data.WORD}
    targets: [{select: {name: replaced-admins}, fieldPaths: [subjects.0.name]}]`,
    },
  },
  "a generator's manifest": { files: { ...manifests, "app/generator.yaml": generator } },
  "a link to a manifest": { files: { ...manifests, "app/link.yaml": { link: "local.yaml" } } },
  "a source of fleetward.yaml": {
    files: {
      ...manifests,
      "fleetward.yaml": "clusters: {a: {}}\nsources: [{path: app/local.yaml}, {path: app/plain.yaml}]",
    },
  },
};

/** Each fails, in words that could quote the secret. */
export const MISTAKES_WITH_SECRETS = {
  "local.txt": SECRET,
  "a/main.tf":
    admins("a", 'tonumber(upper(file("../local.txt")))') + admins("b", 'file(file("../local.txt"))'),
  "b/main.tf": admins("a", 'templatefile("local.tpl", {})'),
  "b/local.tpl": `\${${SECRET}}`,
  "c/main.tf": admins("a", '"a"'),
  "c/local.auto.tfvars": `${SECRET} {}`,
  "d/kustomization.yaml": "resources: [local.yaml]",
  "d/local.yaml": `apiVersion: v1\nkind: Service\nmetadata: {name: a}\n${SECRET}: 1\nspec: {type: ${SECRET}}`,
  "e/kustomization.yaml": "patches: [{path: local.yaml}]",
  "e/local.yaml": `apiVersion: v1\nkind: Service\nmetadata: {name: ${SECRET}}`,
  "f/route.yaml": `apiVersion: route.openshift.io/v1\nkind: Route\nspec: {tls: {key: ${SECRET}: a}}`,
  "f/pod.yaml": `apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - env:\n        - name: API_TOKEN\n          value: ${SECRET}: a`,
  "f/typo.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: a, key:${SECRET}}, data: {a:${SECRET}}}`,
  "f/key.yaml": `apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    ${pem.replace("\n", "\n\t")}`,
};
