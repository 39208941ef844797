import { expect, test } from "vitest";
import { diffFiles, withEdits } from "./support/diff.ts";

const member = (name, role, who) =>
  `resource "google_project_iam_member" "${name}" {\n  role = "${role}"\n  member = "${who}"\n}\n`;
const iam = (owner, viewer) => member("a", "owner", owner) + member("b", "viewer", viewer);
const IAM = { "iam.tf": iam("ann", "bob") };
const namespace = (setting = "") => ({
  "main.tf": `resource "kubernetes_namespace" "shop" {\n  metadata { name = "shop" }\n  ${setting}\n}\n`,
});
const PROVIDER = {
  ...namespace(),
  "provider.tf":
    'variable "context" {}\nvariable "note" {}\nprovider "kubernetes" { config_context = var.context }\n',
  "terraform.tfvars": 'note = "one"\ncontext = "lab"\n',
};

async function unknownsAfter({ given, edits }) {
  const { changes } = await diffFiles(given, withEdits(given, edits));
  return changes.filter(({ effect }) => effect === "unknown").map(({ file, line }) => `${file}:${line}`);
}

test.for([
  {
    name: "a file that another kind of resource reads",
    given: {
      "main.tf": 'resource "helm_release" "a" {\n  values = [file("${path.module}/values.yaml")]\n}\n',
      "values.yaml": "admin: false\n",
    },
    edits: [["values.yaml", "false", "true"]],
    at: "new/values.yaml:1",
  },
  {
    name: "an object sent through another provider",
    given: namespace(),
    edits: Object.entries(namespace("provider = kubernetes.prod")),
    at: "new/main.tf:3",
  },
  {
    name: "a provisioner",
    given: namespace(),
    edits: Object.entries(namespace('provisioner "local-exec" { command = "true" }')),
    at: "new/main.tf:3",
  },
  {
    name: "an edit under ignore_changes",
    given: namespace("lifecycle { ignore_changes = all }"),
    edits: [["main.tf", 'name = "shop"', 'name = "store"']],
    at: "new/main.tf:2",
  },
  {
    name: "a provider's variable",
    given: PROVIDER,
    edits: [["terraform.tfvars", "lab", "prod"]],
    at: "new/terraform.tfvars:2",
  },
])("$name is unknown", async (each) => {
  expect(await unknownsAfter(each)).toEqual([each.at]);
});

test.for([
  { name: "layout", given: IAM, edits: [["iam.tf", 'role = "owner"', 'role   = "owner" # The only one']] },
  { name: "a file's name", given: IAM, edits: [["iam.tf"], ["google.tf", IAM["iam.tf"]]] },
  { name: "a variable that no provider uses", given: PROVIDER, edits: [["terraform.tfvars", "one", "two"]] },
  {
    name: "a resource's address",
    given: namespace(),
    edits: [
      ["main.tf", '"shop" {', '"store" {'],
      ["moved.tf", "moved {\n  from = kubernetes_namespace.shop\n  to = kubernetes_namespace.store\n}\n"],
    ],
  },
])("$name means nothing", async (each) => {
  expect(await unknownsAfter(each)).toEqual([]);
});

const MODULE = (version) => `module "m" {\n  source = "example/m/google"\n  version = "${version}"\n}\n`;
const BUCKET =
  'resource "google_storage_bucket" "b" {\n  name = "b"\n  location = var.region\n  labels = { a = "one" }\n}\n';
const CLOUD = {
  "main.tf": MODULE("1.0.0"),
  ...IAM,
  "bucket.tf": `${BUCKET}resource "google_storage_bucket_iam_member" "r" {\n  bucket = google_storage_bucket.b.url\n}\n`,
  "team.tf":
    'module "team" {\n  source = "./team"\n  lead = local.lead\n}\nlocals {\n  lead = "user:${var.lead}"\n}\n',
  "team/main.tf": `variable "lead" {}\n${member("lead", "editor", "${var.lead}")}`,
  "aws.tf":
    'resource "aws_iam_policy" "p" {\n  policy = file("${path.module}/policies/${var.region}.json")\n}\n',
  "policies/eu.json": '{"Action": "s3:Get*"}\n',
  "variables.tf": 'variable "region" {}\nvariable "lead" {}\nvariable "spare" {}\n',
  "terraform.tfvars": 'region = "eu"\nlead = "ann"\nspare = 1\n',
};

test.for<[string, string[][], string[]]>([
  ["two members that trade roles", [["iam.tf", iam("bob", "ann")]], ["high iam.tf:3", "high iam.tf:7"]],
  ["a bump", [["main.tf", MODULE("1.1.0")]], ["high the module"]],
  [
    "a bump beside a grant",
    [
      ["main.tf", MODULE("1.1.0")],
      ["iam.tf", "viewer", "owner"],
    ],
    ["high iam.tf:6", "high the module"],
  ],
  ["a grant that goes", [["iam.tf", member("a", "owner", "ann")]], ["medium iam.tf:5"]],
  ["a grant's new name in the module", [["iam.tf", '"a"', '"first"']], []],
  ["a bucket's location", [["bucket.tf", "var.region", '"us"']], ["medium bucket.tf:3"]],
  ["a bucket's label", [["bucket.tf", "one", "two"]], ["low bucket.tf:4"]],
  ["the name of a bucket that is granted", [["bucket.tf", 'name = "b"', 'name = "c"']], ["high bucket.tf:2"]],
  [
    "a value that reaches a grant in a module",
    [["terraform.tfvars", "ann", "eve"]],
    ["high terraform.tfvars:2"],
  ],
  ["a value that reaches nothing", [["terraform.tfvars", "spare = 1", "spare = 2"]], []],
  ["a policy's file", [["policies/eu.json", "Get*", "*"]], ["high policies/eu.json:1"]],
  [
    "a grant in JSON",
    [["more.tf.json", '{"resource": {"aws_iam_user": {"u": {}}}}']],
    ["high more.tf.json:1"],
  ],
])("%s is ranked at its own lines", async ([, edits, expected]) => {
  const { changes } = await diffFiles(CLOUD, withEdits(CLOUD, edits));
  const found = changes.map(({ severity, file, line }) => `${severity} ${file.slice(4)}:${line}`);
  expect(found.map((each) => each.replace(/main\.tf:[1-3]$/, "the module")).toSorted()).toEqual(expected);
});
