import { generatorConfig } from "../support/generator-examples.ts";
import { at, configMap, withFiles } from "../support/rule-examples.ts";

const namespace = (name = '"web"', more = "", label = "web") => `resource "kubernetes_namespace" "${label}" {
  metadata {
    name = ${name}
  }
  ${more}
}
`;
const root = (text) => ({ files: { "main.tf": text } });
const named = (name, before = "") => root(`${before}\n${namespace(name)}`);
const variable = (body) => named("var.name", `variable "name" {\n  ${body}\n}`);
const yamlBody = (text) => root(`resource "kubectl_manifest" "a" {\n  yaml_body = <<EOT\n${text}EOT\n}\n`);
const calling = (source) =>
  withFiles({ "child/main.tf": namespace() }, root(`module "child" {\n  source = "${source}"\n}\n`));

const PLAN = `{"format_version": "1.2", "terraform_version": "1.9.0",
"errored": «true→false»,
"planned_values": {"root_module": {"resources": [{
  "address": "kubernetes_namespace.web", "mode": "managed", "type": "kubernetes_namespace", "name": "web",
  "values": {"metadata": [{"name": "web"}]}}]}}}`;

export const EXAMPLES = {
  "terraform/cycle": named("local.a", 'locals {\n  a = «local.a→"web"»\n}'),
  "terraform/duplicate": root(namespace() + namespace('"shop"', "", "«web→shop»")),
  "terraform/empty-pattern": withFiles(
    { "objects/a.yaml": configMap() },
    root(`data "kubectl_path_documents" "all" {
  pattern = "objects/*.«yml→yaml»"
}
resource "kubectl_manifest" "each" {
  for_each  = toset(data.kubectl_path_documents.all.documents)
  yaml_body = each.value
}
`),
  ),
  "terraform/failed-condition": variable(
    'default = "«w→web»"\n  validation {\n    condition = length(var.name) > 1\n    error_message = "Too short."\n  }',
  ),
  "terraform/ignored-document": at(
    "apiVersion: v1 # second",
    yamlBody(`${configMap()}«---\n${configMap("web/b").replace("\n", " # second\n")}→»`),
  ),
  "terraform/invalid-block": named(undefined, "«local→locals» {}"),
  "terraform/invalid-expression": named('["web"][«1→0»]'),
  "terraform/invalid-module": at(
    "module",
    withFiles({ "child/docs/README.md": "" }, calling("./child«/docs→»")),
  ),
  "terraform/invalid-plan": { files: { "plan.json": PLAN }, command: "check plan.json" },
  "terraform/invalid-repetition": root(namespace(undefined, 'for_each = «["a"]→toset(["a"])»')),
  "terraform/invalid-resource": root(
    'resource "kubernetes_manifest" "a" {\n  manifest = «"web"→{ apiVersion = "v1", kind = "Namespace", metadata = { name = "web" } }»\n}\n',
  ),
  "terraform/invalid-type": variable('type = «text→string»\n  default = "web"'),
  "terraform/limit": named('"web-${length(range(«1025→1024»))}"'),
  "terraform/missing-argument": root(
    'resource "kubernetes_namespace" "web" {«→\n  metadata { name = "web" }»\n}\n',
  ),
  "terraform/missing-file": withFiles({ "name.txt": "web" }, named('file("«nmae→name».txt")')),
  "terraform/no-objects": {
    files: { "main.tf": namespace(), "locals.tf": "locals {}\n" },
    command: "build «locals→main».tf",
    file: "locals.tf",
  },
  "terraform/not-rendered": at("module", calling("«example.invalid/team/child/kubernetes→./child»")),
  "terraform/syntax": named('"web«→"»'),
  "terraform/undeclared-reference": named("local.«nmae→name»", 'locals {\n  name = "web"\n}'),
  "terraform/unknown-argument": named('"web"\n    «lables→labels» = {}'),
  "terraform/unknown-value": at("resource", variable('«→default = "web"»')),
  "terraform/unread-manifest": {
    files: {
      "config.yaml": generatorConfig({ path: "m" }),
      "m/main.tf": `${namespace()}«→resource "kubectl_manifest" "a" {\n  yaml_body = file("a.yaml")\n}\n»`,
      "m/a.yaml": configMap(),
    },
    file: "m/a.yaml",
  },
  "terraform/unused-value": withFiles(
    { "terraform.tfvars": '\n«nmae→name» = "shop"\n' },
    variable('default = "web"'),
  ),
  "terraform/wrong-type": variable('type = string\n  default = «["web"]→"web"»'),
  "terraform/wrong-value": root(`resource "kubernetes_cluster_role" "reader" {
  metadata { name = "reader" }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get", «null→"list"»]
  }
}
`),
};
