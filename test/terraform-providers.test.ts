import { devNull } from "node:os";
import { expect, test } from "vitest";
import { PROVIDER_FOLDER, PROVIDER_OWNER } from "../scripts/programs.mjs";
import { crd, expectApplied, useApplyCluster } from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const PROGRAMS = [...CLUSTER_PROGRAMS, "tofu", "terraform-provider-kubernetes", "terraform-provider-kubectl"];

const typed = (suffix: string, name: string) => `
resource "kubernetes_namespace${suffix}" "it" {
  metadata {
    name        = "${name}"
    labels      = local.labels
    annotations = {}
  }
}
resource "kubernetes_role${suffix}" "it" {
  metadata {
    name      = "${name}"
    namespace = kubernetes_namespace${suffix}.it.metadata[0].name
    labels    = local.labels
  }
  rule {
    api_groups     = ["apps", ""]
    resources      = ["pods", "deployments", "pods"]
    resource_names = []
    verbs          = local.verbs
  }
}
resource "kubernetes_cluster_role${suffix}" "it" {
  metadata {
    name   = "${name}"
    labels = local.labels
  }
  rule {
    api_groups     = [""]
    resources      = ["nodes", "configmaps"]
    resource_names = ["b", "a"]
    verbs          = local.verbs
  }
  rule {
    non_resource_urls = ["/metrics"]
    verbs             = ["get"]
  }
}
resource "kubernetes_cluster_role${suffix}" "aggregate" {
  metadata {
    name   = "${name}-aggregate"
    labels = local.labels
  }
  aggregation_rule {
    cluster_role_selectors {
      match_labels = { nobody = true }
      match_expressions {
        key      = "tier"
        operator = "In"
        values   = local.verbs
      }
    }
  }
}
${["role", "cluster_role"]
  .map(
    (kind) => `
resource "kubernetes_${kind}_binding${suffix}" "it" {
  metadata {
    name   = "${name}"
    labels = local.labels
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = kubernetes_cluster_role${suffix}.it.metadata.0.name
  }
  subject {
    kind = "ServiceAccount"
    name = kubernetes_service_account${suffix}.it.metadata[0].name
  }
  subject {
    kind      = "Group"
    name      = "support"
    namespace = ""
  }
  dynamic "subject" {
    for_each = var.later ? ["ada"] : ["ada", "bo"]
    content {
      kind = "User"
      name = subject.value
    }
  }
}`,
  )
  .join("")}
resource "kubernetes_service_account${suffix}" "it" {
  metadata {
    name   = "${name}"
    labels = local.labels
  }
  automount_service_account_token = var.later ? false : null
  image_pull_secret { name = var.later ? "mirror" : "registry" }
  dynamic "secret" {
    for_each = local.data
    content { name = secret.key }
  }
}
resource "kubernetes_secret${suffix}" "it" {
  metadata {
    name   = "${name}"
    labels = local.labels
  }
  data        = local.data
  binary_data = { raw = "/wA=" }
}
resource "kubernetes_config_map${suffix}" "it" {
  metadata {
    name   = "${name}"
    labels = local.labels
  }
  data        = local.data
  binary_data = { raw = "/wA=" }
}
`;

/** With `later`, each object has one field changed and one removed. */
const MODULE = `
terraform {
  required_providers {
    kubernetes = { source = "${PROVIDER_OWNER}/kubernetes" }
    kubectl    = { source = "${PROVIDER_OWNER}/kubectl" }
  }
}
variable "later" {
  type    = bool
  default = false
}
locals {
  labels = var.later ? { made = "here", round = "2" } : { made = "here", round = "1", gone = "soon" }
  data   = var.later ? { kept = 2 } : { kept = 1, gone = 0 }
  verbs  = var.later ? ["watch", "get"] : ["watch", "get", "list"]
}
${typed("", "plain")}
${typed("_v1", "versioned")}
resource "kubectl_manifest" "settings" {
  for_each           = { client = false, server = true }
  server_side_apply  = each.value
  override_namespace = each.value ? kubernetes_namespace.it.metadata[0].name : null
  yaml_body          = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: \${each.key}
      labels: \${jsonencode(local.labels)}
      ownerReferences: null
    immutable: no
    data:
      day: 2024-01-02
      1: one
  YAML
}
resource "kubectl_manifest" "secret" {
  yaml_body = yamlencode({
    apiVersion = "v1"
    kind       = "Secret"
    type       = "Opaque"
    metadata   = { name = "text", labels = local.labels }
    stringData = { for key, value in local.data : key => tostring(value) }
  })
}
resource "kubectl_manifest" "role" {
  yaml_body = yamlencode({
    apiVersion = "rbac.authorization.k8s.io/v1"
    kind       = "ClusterRole"
    metadata   = { name = "written", namespace = "meaningless", labels = local.labels }
    rules      = [{ apiGroups = [""], resources = ["pods"], verbs = local.verbs }]
  })
}
resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "manifest", namespace = "default", labels = local.labels, annotations = null }
    data       = local.data
  }
}
resource "kubernetes_manifest" "policy" {
  manifest = {
    apiVersion = "networking.k8s.io/v1"
    kind       = "NetworkPolicy"
    metadata   = { name = "manifest", namespace = "default", labels = local.labels }
    spec = {
      podSelector = { matchLabels = { tier = 1 } }
      policyTypes = ["Ingress"]
      ingress     = [{ from = [{ namespaceSelector = {} }], ports = [{ protocol = "TCP", port = var.later ? "443" : "80", endPort = "500" }] }]
    }
  }
}
resource "kubernetes_manifest" "binding" {
  manifest = {
    apiVersion = "rbac.authorization.k8s.io/v1"
    kind       = "RoleBinding"
    metadata   = { name = "manifest", namespace = "default", labels = local.labels }
    roleRef    = { apiGroup = "rbac.authorization.k8s.io", kind = "ClusterRole", name = "view" }
    subjects   = [{ kind = "User", name = var.later ? "bo" : "ada" }]
  }
}
resource "kubectl_manifest" "workload" {
  wait_for_rollout = false
  yaml_body = yamlencode({
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "agent", labels = local.labels }
    spec = {
      selector = { matchLabels = { app = "agent" } }
      template = {
        metadata = { labels = { app = "agent" } }
        spec = [
          {
            containers = [{ name = "main", image = "agent:1", livenessProbe = { tcpSocket = { port = 80 } } }, { name = "side", image = "side:1" }]
            volumes    = [{ name = "settings", configMap = { name = "agent" } }]
          },
          {
            containers = [{ name = "main", image = "agent:2" }]
            volumes    = [{ name = "settings", emptyDir = {} }]
          },
        ][var.later ? 1 : 0]
      }
    }
  })
}
resource "kubernetes_manifest" "custom" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Gadget"
    metadata   = { name = "manifest", namespace = "default", labels = local.labels }
    spec       = { size = var.later ? 2 : 1, note = var.later ? null : "first" }
  }
}
`;

const GADGETS = crd("Gadget", {
  spec: { type: "object", properties: { size: { type: "integer" }, note: { type: "string" } } },
});

const KINDS = "ns,role,clusterrole,rolebinding,clusterrolebinding,sa,secret,cm,netpol,deploy,gadget";

const keyOf = ({ kind, metadata }) => `${kind} ${metadata.namespace ?? ""}/${metadata.name}`;
const byKey = (objects, part) => Object.fromEntries(objects.map((object) => [keyOf(object), part(object)]));
const sorted = (lists) =>
  Object.fromEntries(
    Object.entries(lists).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.toSorted((a, b) => a.localeCompare(b)) : value,
    ]),
  );

/** The parts of a Deployment that the module changes, without their many defaults. */
const podOf = ({ spec: { template } }) => [
  template.spec.containers.map(({ image, livenessProbe }) => [
    image,
    livenessProbe?.tcpSocket ?? livenessProbe,
  ]),
  template.spec.volumes.map((volume) => Object.keys(volume).toSorted()),
];

/** An object without what the server adds, and with the provider's sets in one order. */
function content(object) {
  const { status: _, stringData, ...rest } = structuredClone(object);
  const { metadata } = rest;
  for (const key of ["uid", "resourceVersion", "generation", "creationTimestamp"]) delete metadata[key];
  delete metadata.annotations?.["kubectl.kubernetes.io/last-applied-configuration"];
  delete metadata.labels["kubernetes.io/metadata.name"];
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
  if (metadata.ownerReferences === null) delete metadata.ownerReferences;
  if (rest.rules === null) delete rest.rules;
  if (rest.kind === "Namespace") delete rest.spec;
  if (rest.kind === "Role") rest.rules = rest.rules.map(sorted);
  for (const selector of rest.aggregationRule?.clusterRoleSelectors ?? [])
    selector.matchExpressions = selector.matchExpressions.map(sorted);
  if (rest.kind === "Deployment") rest.spec = podOf(rest);
  // A subject's group follows from its kind.
  if (metadata.name === "manifest") for (const subject of rest.subjects ?? []) delete subject.apiGroup;
  rest.secrets?.sort((a, b) => a.name.localeCompare(b.name));
  for (const [key, text] of Object.entries(stringData ?? {})) (rest.data ??= {})[key] = btoa(text);
  return rest;
}

describeWith(PROGRAMS, "Terraform's real providers", () => {
  const world = useApplyCluster();
  const live = () =>
    JSON.parse(world.cluster.kubectl(["get", KINDS, "-A", "-l", "made=here", "-o", "json"]).stdout).items;
  const field = (name: string) => byKey(live(), ({ metadata }) => metadata[name]);

  test("apply what build gives, and their objects are taken over in place", async () => {
    const files = { "main.tf": MODULE };
    const cwd = folder(files);
    const tofu = (...args: string[]) => {
      const env = {
        KUBE_CONFIG_PATH: world.cluster.kubeconfig,
        KUBE_HOST: world.cluster.server,
        KUBE_CTX: "local",
        TF_CLI_CONFIG_FILE: devNull,
        HOME: cwd,
        TF_CLI_ARGS: "-no-color",
      };
      const { status, stdout, stderr } = run("tofu", args, { cwd, env });
      if (status !== 0) throw new Error(stderr);
      return stdout;
    };
    const build = (args: string[], input = "") => {
      const { stdout, stderr } = fleetward(["build", "-o", "json", ...args], { cwd, input });
      expect(stderr).toBe("");
      return byKey(JSON.parse(stdout), content);
    };

    world.kubectl(["create"], GADGETS);
    world.kubectl(["wait", "--for=condition=Established"], GADGETS);
    tofu("init", `-plugin-dir=${PROVIDER_FOLDER}`);
    tofu("plan", "-out=plan");
    const plan = tofu("show", "-json", "plan");
    tofu("apply", "plan");
    const state = tofu("show", "-json");

    const applied = byKey(live(), content);
    const count = Object.keys(applied).length;
    expect(count).toBe(27);
    expect(build(["."]), "source").toEqual(applied);
    expect(build(["-"], plan), "plan").toEqual(applied);
    expect(build(["-"], state), "state").toEqual(applied);

    // A server-side apply owns its values, so only the same values take them over.
    const hasty = await world.apply(files, "--var=later=true", "--dry-run", "-o", "json");
    const { objects } = JSON.parse(hasty.stdout).clusters[0];
    const disputed = objects.filter(({ error }) => error?.rule === "apply/conflict").map(({ name }) => name);
    expect(disputed.toSorted()).toEqual([...Array(4).fill("manifest"), "server"]);

    const uids = field("uid");
    await expectApplied(world.apply(files), `${count} changed`);
    expect(byKey(live(), content), "taken over").toEqual(applied);
    const versions = field("resourceVersion");
    await expectApplied(world.apply(files), `${count} unchanged`);
    expect(field("resourceVersion")).toEqual(versions);

    await expectApplied(world.apply(files, "--var=later=true"), `${count} changed`);
    expect(byKey(live(), content)).toEqual(build([".", "--var=later=true"]));
    expect(field("uid")).toEqual(uids);
  });
});
