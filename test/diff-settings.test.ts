import { expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { binding, diffFiles, documents, summary, withEdits } from "./support/diff.ts";
import { folder } from "./support/folder.ts";

const FILES = {
  "fleetward.yaml": `sources:
  - {path: cloud, vars: {owner: ann}}
  - {path: team.tfvars}
  - {path: viewers.yaml}
`,
  "cloud/main.tf": `variable "owner" {}
resource "google_project_iam_member" "owner" {
  member = var.owner
}
resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = "vpc"
  source_ranges = ["10.0.0.0/8"]
  allow { protocol = "tcp" }
  log_config { metadata = "INCLUDE_ALL_METADATA" }
}
`,
  "team.tfvars": `# The team
k8s_api_endpoint = "https://cluster.example.com"
sa_list = [{ name = "robot", namespace = "ci" }]
`,
  "viewers.yaml": documents(binding("viewers", "view", ["viewers"])),
};

const after = (...edits) => diffFiles(FILES, withEdits(FILES, edits));

test.for([
  {
    name: "a cloud rule that stops logging",
    edits: [["cloud/main.tf", '  log_config { metadata = "INCLUDE_ALL_METADATA" }\n', ""]],
    gives: ["object changed google_compute_firewall/ssh"],
    at: "old/cloud/main.tf:10",
  },
  {
    name: "kubeconfigs that name another server",
    edits: [
      ["team.tfvars", "The team", "Our team"],
      ["team.tfvars", "cluster.example", "other.example"],
    ],
    gives: ["object changed team.tfvars"],
    at: "new/team.tfvars:2",
  },
  {
    name: "a variable that only other resources use",
    edits: [["fleetward.yaml", "ann", "bob"]],
    gives: ["object unknown cloud"],
    at: "new/fleetward.yaml:2",
  },
])("$name is listed", async ({ edits, gives, at }) => {
  const result = await after(...edits);
  expect(summary(result)).toEqual(gives);
  expect(result.changes.map(({ file, line }) => `${file}:${line}`)).toEqual([at]);
  expect(result.otherFiles).toEqual([]);
});

test("a provider from another source is unknown", async () => {
  const module = (source) => ({
    "main.tf": `terraform {
  required_providers { kubernetes = { source = "${source}/kubernetes" } }
}
resource "kubernetes_namespace" "shop" {
  metadata { name = "shop" }
}`,
  });
  const { changes } = await diffFiles(module("hashicorp"), module("other"));
  expect(changes).toMatchObject([{ effect: "unknown", file: "new/main.tf", line: 2 }]);
});

test("a source whose edit means nothing is still named", async () => {
  const result = await after(["viewers.yaml", `# For support\n${FILES["viewers.yaml"]}`], ["notes.txt", "x"]);
  expect(result).toMatchObject({
    changes: [],
    otherFiles: ["new/viewers.yaml"],
    unreadFiles: ["new/notes.txt"],
  });
});

test("JSON keeps a 64-bit integer exact", () => {
  const quota = (size) => `{apiVersion: example.com/v1, kind: Quota, metadata: {name: q}, size: ${size}}`;
  const cwd = folder({ "old/q.yaml": quota(1), "new/q.yaml": quota("9007199254740993") });
  const { stdout } = fleetward(["diff", "old", "new", "-o", "json"], { cwd });
  expect(stdout).toContain('"after": 9007199254740993\n');
  expect(JSON.parse(stdout).changes).toHaveLength(1);
});
