import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openFiles } from "../src/adapters/files.ts";
import { stringAt } from "../src/core/value.ts";
import { calledFolders } from "../src/sources/terraform/modules/calls.ts";
import { folder } from "./support/folder.ts";
import { showing, terraform } from "./support/terraform.ts";

const namespace = (name: string, extra = "", label = "n") => `resource "kubernetes_namespace" "${label}" {
  ${extra}
  metadata { name = ${name} }
}
`;
const names = ({ objects }: ReturnType<typeof terraform>) =>
  objects.map((object) => stringAt(object, "metadata", "name"));

describe("mistakes", () => {
  test.for([
    [`variable "region" {}\n${namespace("var.regoin")}`, /main.tf:4 var.regoin is not declared.*"region"/],
    [`locals { team = "a" }\n${namespace("local.taem")}`, /local.taem is not declared.*"team"/],
    [namespace('true ? "a" : var.gone'), /main.tf:3 var.gone is not declared.*--var gone=VALUE/],
    [namespace("try(local.gone, 1)"), /local.gone is not declared.*--local gone=EXPR/],
    [namespace("locals.team"), /did you mean "local.team"/],
    [namespace("each.key"), /each.key is not declared.*set for_each/],
    [namespace("kubernetes_namespace.m.id"), /did you mean "kubernetes_namespace.n"/],
    [namespace('"a"', "cout = 1"), /main.tf:2 kubernetes_namespace does not take cout.*"count"/],
    ['resource "kubectl_manifest" "a" { yaml_bdy = "" }', /does not take yaml_bdy.*"yaml_body"/],
    ['resource "kubernetes_namespace" "a" { metadata = {} }', /metadata is a block/],
    ['resource "kubernetes_namespace" "a" {}', /needs a metadata block/],
    [
      'resource "kubectl_manifest" "a" {\nyaml_body = ""\nignore_fields = [null]\n}',
      /main.tf:3 .*holds a null/,
    ],
    [namespace("null"), /needs either name or generate_name/],
    [namespace("[1]"), /main.tf:3 name must be a string/],
    [namespace('"a"', 'for_each = ["a"]'), /needs a map or a set.*toset/],
    [namespace('"a"', "for_each = toset([1])"), /must hold strings/],
    [namespace('"a"', "for_each = sensitive({ a = 1 })"), /cannot be sensitive/],
    [namespace('"a"', "count = -1"), /whole number/],
    [namespace('"a"', "count = 1\nfor_each = {}"), /cannot be used together/],
    [namespace('"a"') + namespace('"b"'), /main.tf:5 .* already declared at main.tf:1/],
    ['resouce "a" "b" {}', /did you mean "resource"/],
    ['variable "a" { sensitve = true }', /did you mean "sensitive"/],
    ['module "m" { source = "./gone" }', /gone does not exist/],
    ['module "m" { source = "../../.." }', /outside the repository/],
    ['module "m" { source = "./" }', /module.m calls . from inside itself/],
    [
      `locals {\na = local.b\nb = try(local.a, "x")\n}\n${namespace("local.a")}`,
      /local.a -> local.b -> local.a/,
    ],
    [namespace("kubernetes_namespace.n.id"), /kubernetes_namespace.n depends on itself/],
    [namespace('"a"', "count = length(kubernetes_namespace.n)"), /depends on itself/],
    [namespace('"a"', "count = 1e12"), /main.tf:2 count makes more than the limit/],
    [
      namespace('"a"', 'lifecycle {\nprecondition {\ncondition = 1 > 2\nerror_message = "Too few."\n}\n}'),
      /main.tf:4 kubernetes_namespace.n fails a precondition: Too few./,
    ],
  ] as const)("$1", ([source, expected]) => {
    expect(terraform(source).findings).toEqual([expect.stringMatching(expected)]);
  });

  test("all come in one run, and sound resources still render", () => {
    const result = terraform(
      namespace('"${var.a}${var.b}"', "", "one") + namespace("{}", "x = 1", "two") + namespace('"ok"'),
    );
    expect(result.findings).toHaveLength(4);
    expect(names(result)).toEqual(["ok"]);
  });

  test("a call's arguments are checked against the module's variables", () => {
    const { findings } = terraform({
      "main.tf": 'module "m" {\n source = "./m"\n nmae = "a"\n}',
      "m/main.tf": `variable "name" {}\n${namespace("var.name")}`,
    });
    expect(findings).toEqual([
      expect.stringMatching(/main.tf:1 module.m does not set name/),
      expect.stringMatching(/main.tf:3 module.m does not take nmae.*"name"/),
    ]);
  });

  test("a failed validation points at the value", () => {
    const { findings } = terraform({
      "main.tf": 'variable "n" {\nvalidation {\ncondition = var.n < 3\nerror_message = "Too many."\n}\n}',
      "terraform.tfvars": "\nn = 5",
    });
    expect(findings).toEqual([expect.stringMatching(/terraform.tfvars:2 var.n fails .*Too many.*main.tf:3/)]);
  });

  test("a called module's validation holds even if no object uses the variable", () => {
    const { findings } = terraform({
      "main.tf": 'module "m" {\nsource = "./m"\nn = 5\n}',
      "m/main.tf": `variable "n" {\nvalidation {\ncondition = var.n < 3\nerror_message = "Too many."\n}\n}${showing("1")}`,
    });
    expect(findings).toEqual([expect.stringMatching(/^main.tf:3 module.m.var.n fails .*Too many/)]);
  });

  test("a value that nothing uses is a warning", () => {
    const variables = [{ name: "regoin", value: "eu" }];
    expect(terraform('variable "region" {}', { variables }).findings).toEqual([
      expect.stringMatching(/var.regoin.*did you mean "region"/),
    ]);
  });
});

describe("limits", () => {
  const chain = (length: number, last: string, call: (i: number) => string) =>
    Object.fromEntries(
      Array.from({ length: length + 1 }, (_, i) => [
        i ? `m${i}/main.tf` : "main.tf",
        i < length ? call(i) : last,
      ]),
    );
  const source = (i: number) => `source = "${i ? ".." : "."}/m${i + 1}"`;

  test("modules that nest too deeply", () => {
    const files = chain(40, namespace('"a"'), (i) => `module "m" { ${source(i)} }`);
    expect(terraform(files).findings).toEqual([expect.stringMatching(/modules nest past the limit/)]);
  });

  test("modules that multiply", () => {
    const files = chain(4, namespace('"a"'), (i) => `module "m" {\n${source(i)}\ncount = 40000\n}`);
    expect(terraform(files).findings).toEqual([expect.stringMatching(/more than the limit of 100000/)]);
  });

  test("modules that call each other, even with no instances", () => {
    const { findings } = terraform({
      "main.tf": 'module "a" { source = "./a" }',
      "a/main.tf": 'module "b" { source = "../b" }',
      "b/main.tf": 'module "a" {\nsource = "../a"\ncount = 0\n}',
    });
    expect(findings).toEqual([expect.stringMatching(/b\/main.tf:1 module.a calls a from inside itself/)]);
  });

  test("a long chain of resources ends in a message", () => {
    const links = Array.from({ length: 3000 }, (_, i) =>
      namespace(`kubernetes_namespace.n${i + 1}.id`, "", `n${i}`),
    );
    const { findings } = terraform(links.join("") + namespace('"a"', "", "n3000"));
    expect(findings).toEqual([expect.stringMatching(/nest past the limit/)]);
  });
});

describe("unknown values", () => {
  const PROJECT = 'data "google_project" "p" { project_id = 1 / "x" }\n';

  test.for([
    [
      PROJECT + namespace('try(data.google_project.p.number, "fallback")'),
      /main.tf:2 kubernetes_namespace.n cannot .*: data.google_project.p.number is read from a provider/,
    ],
    [
      PROJECT + namespace('"a"', "count = data.google_project.p.number"),
      /main.tf:3 the count of kubernetes_namespace.n/,
    ],
    [`variable "team" {}\n${namespace("var.team")}`, /var.team has no value.*--var team=VALUE/],
    [`variable "a" {}\nvariable "b" {}\n${namespace('"${var.a}${var.b}"')}`, /also without a value: b/],
    ['resource "kubernetes_novelty_v1" "d" {}', /kubernetes_novelty_v1.d is not rendered/],
    ['resource "helm_release" "h" {}', /helm_release.h is not rendered/],
    ['module "m" { source = "example/rbac/kubernetes" }', /module.m is not rendered/],
  ] as const)("$1", ([source, expected]) => {
    expect(terraform(source)).toMatchObject({
      objects: [],
      findings: [],
      gaps: [expect.stringMatching(expected)],
    });
  });

  test("what only the server sets is unknown", () => {
    const result = terraform(namespace('"a"') + namespace("kubernetes_namespace.n.metadata[0].uid", "", "b"));
    expect(result.gaps).toEqual([expect.stringMatching(/n.metadata\[0\].uid is known only after apply/)]);
  });

  test("the known parts of an unrendered resource can be referred to", () => {
    const result = terraform(`${PROJECT}
      resource "kubernetes_service_account" "a" {
        metadata {
          name        = "from-account"
          annotations = { project = data.google_project.p.number }
        }
      }
      resource "kubernetes_novelty" "s" {
        metadata { name = "from-service" }
        spec { type = local.never_evaluated }
      }
      ${namespace("kubernetes_service_account.a.metadata[0].name", "", "a")}
      ${namespace("kubernetes_novelty.s.metadata.0.name", "", "s")}`);
    expect([names(result), result.findings, result.gaps.length]).toEqual([
      ["from-account", "from-account", "from-service"],
      [],
      2,
    ]);
  });

  test("providers, unrelated resources and switched-off blocks leave no gap", () => {
    const result = terraform({
      "main.tf": `${PROJECT}
        provider "kubernetes" { host = file("/etc/absent") }
        locals { unused = 1 / "x" }
        variable "unset" {}
        resource "helm_release" "off" { count = 0 }
        resource "aws_iam_role" "off" { count = 0 }
        module "network" {
          source = "./network"
          count  = data.google_project.p.number
        }
        ${namespace('try(aws_iam_role.off[0].name, "none")')}`,
      "network/main.tf": 'resource "google_compute_network" "n" {}',
    });
    expect([names(result), result.findings, result.gaps]).toEqual([["none"], [], []]);
  });
});

describe("packages and single files", () => {
  const PACKAGE = showing("[var.namespace, var.owner, var.tags, local.common-labels]");

  test("undeclared variables and locals come from the command line", () => {
    const { objects, findings } = terraform(PACKAGE, {
      variables: [
        { name: "namespace", value: "cdi" },
        { name: "owner", value: "null" },
        { name: "tags", value: '["a"]' },
      ],
      locals: { "common-labels": "{ app = var.namespace }" },
    });
    expect(findings).toEqual([]);
    expect(stringAt(objects[0], "data", "v")).toBe('["cdi",null,["a"],{"app":"cdi"}]');
  });

  test("a mistake in an option names the option", () => {
    expect(terraform(namespace("local.a"), { locals: { a: "{" } }).findings).toEqual([
      expect.stringMatching(/main.tf:3 in the value of --local a/),
    ]);
  });

  test("a file renders its own resources, and its siblings supply what it refers to", () => {
    const files = {
      "a.tf": namespace('"${var.x}-${kubernetes_namespace.other.id}"'),
      "b.tf": `variable "x" {}\n${namespace('"b"', "", "other")}\nresource "helm_release" "h" {}`,
      "terraform.tfvars": 'x = "a"',
    };
    const result = terraform(files, { file: "a.tf" });
    expect([names(result), result.findings, result.gaps]).toEqual([["a-b"], [], []]);
  });

  test("a file that makes nothing says so", () => {
    expect(terraform("locals {}", { file: "main.tf" }).findings).toEqual([
      expect.stringMatching(/name its folder/),
    ]);
  });

  test("a byte-order mark and CRLF change nothing", () => {
    const text = `variable "x" {}\n${namespace("var.x")}`;
    const saved = (plain: string) => `\ufeff${plain.replaceAll("\n", "\r\n")}`;
    expect(names(terraform({ "main.tf": saved(text), "terraform.tfvars": saved('x = "a"\n') }))).toEqual([
      "a",
    ]);
  });

  test("the folders that a folder calls", () => {
    const root = folder({
      "env/main.tf": 'module "a" { source = "../modules/a" }\nmodule "b" { source = "example/b/google" }',
    });
    expect(calledFolders(join(root, "env"), openFiles(root, root))).toEqual([join(root, "modules/a")]);
  });
});
