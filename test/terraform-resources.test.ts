import { describe, expect, test } from "vitest";
import { sensitivePaths } from "../src/core/sensitive.ts";
import { stringAt, valueAt, type Path } from "../src/core/value.ts";
import { showing, terraform } from "./support/terraform.ts";

/** The text of the line that a field's origin gives. */
function lineOf(files: Record<string, string>, path: Path, index = 0) {
  const { sources, findings } = terraform(files);
  expect(findings).toEqual([]);
  const { file, line } = sources[index]!.origin(path);
  return files[file]!.split("\n")[line - 1]!.trim();
}

const ROLE = `locals {
  verbs = [
    "list",
    "get",
  ]
}
resource "kubernetes_role" "r" {
  metadata { name = "r" }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = local.verbs
  }
  dynamic "rule" {
    for_each = ["jobs"]
    content {
      api_groups = ["batch"]
      resources  = [rule.value]
      verbs      = ["get"]
    }
  }
}`;

const HEREDOC = `resource "kubectl_manifest" "m" {
  override_namespace = "moved"
  yaml_body = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: \${"m"}
    data:
      many: |
        \${indent(4, "one\\ntwo\\nthree")}
      last: here
  YAML
}`;

const account = (name: string) => `apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n`;
const DOCUMENTS = `data "kubectl_path_documents" "d" {
  pattern = "./y/*.y[a]ml"
  vars    = { name = "b" }
}
resource "kubectl_manifest" "m" {
  for_each  = data.kubectl_path_documents.d.manifests
  yaml_body = each.value
}`;

describe("origins", () => {
  test.for([
    [ROLE, [], 'resource "kubernetes_role" "r" {'],
    [ROLE, ["metadata", "namespace"], 'metadata { name = "r" }'],
    [ROLE, ["rules", 0], "rule {"],
    [ROLE, ["rules", 0, "verbs"], "verbs      = local.verbs"],
    [ROLE, ["rules", 0, "verbs", 0], '"get",'],
    [ROLE, ["rules", 1, "apiGroups"], 'api_groups = ["batch"]'],
    [HEREDOC, ["data", "last"], "last: here"],
    [HEREDOC, ["metadata", "namespace"], 'override_namespace = "moved"'],
  ] as const)("%#: $1", ([source, path, line]) => {
    expect(lineOf({ "main.tf": source }, path)).toBe(line);
  });

  test("a document keeps the line of its own file", () => {
    const text = `---\n${account("a")}--- # next\n# only a comment\n---\n\n${account("${name}")}`;
    expect(lineOf({ "main.tf": DOCUMENTS, "y/all.yaml": text }, ["metadata", "name"], 1)).toBe(
      "name: ${name}",
    );
  });
});

describe("kubectl", () => {
  const body = (text: string) => terraform(`resource "kubectl_manifest" "m" {\nyaml_body = <<Y\n${text}Y\n}`);

  test("only the first document counts, with a warning", () => {
    const { objects, findings } = body(`${account("a")}---\n${account("b")}`);
    expect(objects).toHaveLength(1);
    expect(findings).toEqual([expect.stringMatching(/main.tf:8 .* only the first document/)]);
  });

  test.for([
    ["v1", "ConfigMap", "{name: a}", "default"],
    ["rbac.authorization.k8s.io/v1", "ClusterRole", "{name: a, namespace: b}", undefined],
    ["example.com/v1", "Widget", "{name: a}", undefined],
  ])("the namespace of a %s %s", ([apiVersion, kind, metadata, expected]) => {
    const { objects } = body(`apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: ${metadata}\n`);
    expect([objects.length, stringAt(objects[0], "metadata", "namespace")]).toEqual([1, expected]);
  });

  test.for([
    ["", /is empty/],
    ["kind: Role\n", /main.tf:3 .* has no apiVersion/],
    ["a: 1\n b: [\n", /main.tf:4 bad indentation/],
  ] as const)("a body of %j is refused", ([text, expected]) => {
    expect(body(text).findings).toEqual([expect.stringMatching(expected)]);
  });

  test("two documents with one identity are refused", () => {
    const { findings } = terraform({
      "main.tf": DOCUMENTS,
      "y/1.yaml": account("a"),
      "y/2.yaml": account("a"),
    });
    expect(findings).toEqual([expect.stringMatching(/y\/2.yaml:1 .*serviceaccounts\/a twice/)]);
  });

  test("a pattern that matches nothing is a warning", () => {
    expect(terraform(DOCUMENTS).findings).toEqual([expect.stringMatching(/main.tf:2 .*matches no file/)]);
  });

  test.for([
    ["y/*", ["y/.h", "y/a.yaml", "y/b.yml", "y/sub"]],
    ["./y/**/*.yaml", ["y/sub/c.yaml"]],
    ["y/[^a.].*", ["y/b.yml"]],
    ["y/?.y*l", ["y/a.yaml", "y/b.yml"]],
    ["./y/a.yaml", ["./y/a.yaml"]],
  ] as const)("the pattern %s", ([pattern, expected]) => {
    const main = `data "kubectl_filename_list" "f" { pattern = "${pattern}" }${showing("data.kubectl_filename_list.f.matches")}`;
    const { objects } = terraform({
      "main.tf": main,
      "y/.h": "",
      "y/a.yaml": "",
      "y/b.yml": "",
      "y/sub/c.yaml": "",
    });
    expect(stringAt(objects[0], "data", "v")).toBe(JSON.stringify(expected));
  });

  test("a pattern stays inside the repository", () => {
    expect(terraform(DOCUMENTS.replace("./y", "..")).findings).toEqual([
      expect.stringMatching(/outside the repository/),
    ]);
  });
});

test("kubernetes_manifest drops nulls, and makes text of labels", () => {
  const { objects } = terraform(`resource "kubernetes_manifest" "m" {
    manifest = {
      apiVersion = "v1", kind = "Namespace", spec = null
      metadata   = { name = "a", labels = { n = 1, gone = null, __proto__ = true } }
    }
  }`);
  expect(JSON.stringify(objects)).toBe(
    '[{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"a","labels":{"n":"1","__proto__":"true"}}}]',
  );
});

test("kubernetes_manifest converts to a built-in kind's types, and leaves what does not convert", () => {
  const { objects } = terraform(`resource "kubernetes_manifest" "m" {
    manifest = {
      apiVersion = "v1", kind = "Service", metadata = { name = "a" }
      spec = {
        selector = { tier = 1 }, publishNotReadyAddresses = "true"
        ports    = [{ port = "80", targetPort = "8080" }, { port = "many", targetPort = "web" }]
      }
    }
  }`);
  expect(objects[0].spec).toEqual({
    selector: { tier: "1" },
    publishNotReadyAddresses: true,
    ports: [
      { port: 80, targetPort: 8080 },
      { port: "many", targetPort: "web" },
    ],
  });
});

test("a role_ref takes only what the provider takes", () => {
  const { findings } = terraform(`resource "kubernetes_role_binding" "b" {
    metadata { name = "b" }
    role_ref {
      api_group = ""
      kind      = "clusterrole"
      name      = "view"
    }
  }`);
  expect(findings).toEqual([
    expect.stringMatching(/main.tf:1 .*needs a subject block/),
    expect.stringMatching(/main.tf:4 .*use rbac.authorization.k8s.io/),
    expect.stringMatching(/main.tf:5 .*did you mean "ClusterRole"/),
  ]);
});

test("a Secret's text wins over its binary data, and immutable = false is not sent", () => {
  const { objects } = terraform(`resource "kubernetes_secret" "s" {
    metadata { name = "s" }
    data        = { both = "text" }
    binary_data = { both = "AAEC", blob = "AAEC" }
    immutable   = false
  }`);
  expect([objects[0]?.data, objects[0]?.immutable]).toEqual([{ both: "dGV4dA==", blob: "AAEC" }, undefined]);
});

test("equal image_pull_secret blocks count once", () => {
  const blocks = ["a", "b", "a"].map((name) => `image_pull_secret { name = "${name}" }`).join("\n");
  const { objects } = terraform(
    `resource "kubernetes_service_account" "a" {\nmetadata { name = "a" }\n${blocks}\n}`,
  );
  expect(objects[0]?.imagePullSecrets).toEqual([{ name: "a" }, { name: "b" }]);
});

test("JSON syntax has blocks, dynamic blocks and types", () => {
  const rule = { api_groups: ["${r.value}"], resources: ["*"], verbs: ["get"] };
  const json = {
    variable: { groups: { type: "set(string)", default: ["b", "a", "${literal}"] } },
    resource: {
      kubernetes_role: {
        r: {
          metadata: [{ name: "r" }],
          dynamic: { rule: { for_each: "${var.groups}", iterator: "r", content: rule } },
        },
      },
    },
  };
  const { objects, findings } = terraform({ "main.tf.json": JSON.stringify(json) });
  expect(findings).toEqual([]);
  expect(valueAt(objects[0], "rules")).toMatchObject(
    ["${literal}", "a", "b"].map((group) => ({ apiGroups: [group] })),
  );
});

describe("sensitive values", () => {
  const SECRET = "hunter2";
  const declared = (extra = "") => `variable "s" {\nsensitive = true\n${extra}\n}\n`;
  const given = (value = SECRET) => ({ variables: [{ name: "s", value }] });
  const manifest = (text: string, extra = "") =>
    `resource "kubectl_manifest" "m" {\n${extra}\nyaml_body = ${JSON.stringify(text)}\n}`;

  test.for([
    [showing("var.s"), [["data", "v"]]],
    [showing("nonsensitive(var.s)"), []],
    ['resource "kubernetes_secret" "s" {\nmetadata { name = "s" }\ndata = { a = "b" }\n}', [["data", "a"]]],
    [manifest(`${account("a")}  labels: {a: \${var.s}}\nsecrets: []`), [["metadata", "labels", "a"]]],
    [
      manifest(`${account("a")}secrets: [{name: b}]`, 'sensitive_fields = ["secrets.0.name"]'),
      [["secrets", 0, "name"]],
    ],
  ] as const)("the object says where they are: $1", ([source, paths]) => {
    expect(terraform(declared() + source, given()).sources.map(sensitivePaths)).toEqual([paths]);
  });

  test("documents made from one can still be looped over, as in Terraform", () => {
    const { sources, findings } = terraform(
      `${declared()}data "kubectl_file_documents" "d" { content = ${JSON.stringify(`${account("a")}x: \${var.s}`)} }
      resource "kubectl_manifest" "m" {
        for_each  = toset(data.kubectl_file_documents.d.documents)
        yaml_body = each.value
      }`,
      given(),
    );
    expect([findings, sources.map(sensitivePaths)]).toEqual([[], [[["x"]]]]);
  });

  test("a Secret's data is sensitive wherever it goes", () => {
    const secret = 'resource "kubernetes_secret" "s" {\nmetadata { name = "s" }\ndata = { a = "b" }\n}';
    expect(sensitivePaths(terraform(secret + showing("kubernetes_secret.s.data.a")).sources[1])).toEqual([
      ["data", "v"],
    ]);
  });

  test("a key that is a whole manifest stays out of the address", () => {
    const { gaps } = terraform(`resource "kubectl_manifest" "m" {
      for_each  = toset(["kind: Secret\\nstringData: ${SECRET}"])
      yaml_body = timestamp()
    }`);
    expect(gaps).toEqual([expect.stringContaining("kubectl_manifest.m[#1] cannot")]);
  });

  test.for([
    [declared("type = number"), SECRET],
    [declared("type = map(number)"), `{ ${SECRET} = "x" }`],
    [declared("type = list(string)"), SECRET],
    [declared("type = list(string)"), `["a" ${SECRET}]`],
    [declared('validation {\ncondition = var.s == ""\nerror_message = "Not ${var.s}."\n}'), SECRET],
    [declared() + manifest("a: !<${var.s} b\n%${var.s}"), SECRET],
    [declared() + showing("{ a = 1 }[var.s]"), SECRET],
    [declared() + showing("file(var.s)"), SECRET],
    [declared() + DOCUMENTS.replace('"./y/*.y[a]ml"', '"../${var.s}/*"'), SECRET],
    [`${declared()}module "m" { source = "./\${var.s}" }`, SECRET],
  ] as const)("no message holds one: case %#", ([source, value]) => {
    const { findings } = terraform(source, given(value));
    expect(findings).not.toEqual([]);
    expect(findings.join()).not.toContain(SECRET);
  });
});

test("a kubectl_manifest that names no namespace has null for it, as with the provider", () => {
  const { objects } = terraform(`resource "kubectl_manifest" "a" {
    yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
  }${showing("[kubectl_manifest.a.name, kubectl_manifest.a.namespace]")}`);
  expect(objects[1].data).toEqual({ v: '["a",null]' });
});
