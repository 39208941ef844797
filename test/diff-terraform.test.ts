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
    name: "two members that trade roles",
    given: IAM,
    edits: [["iam.tf", iam("bob", "ann")]],
    at: "new/iam.tf:3",
  },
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
