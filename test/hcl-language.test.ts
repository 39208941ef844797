import { describe, expect, test } from "vitest";
import { openFiles } from "../src/adapters/files.ts";
import { formatPosition } from "../src/core/origin.ts";
import { fileSource } from "../src/core/text-source.ts";
import { readYaml } from "../src/core/yaml/read.ts";
import { conform, readConstraint } from "../src/languages/hcl/evaluate/constraints.ts";
import { parseExpression, parseFile } from "../src/languages/hcl/syntax/parse.ts";
import { originOf, toData } from "../src/languages/hcl/values/data.ts";
import { textSourceOf } from "../src/languages/hcl/values/text.ts";
import {
  firstUnknown,
  holdsSensitive,
  stringValue,
  unknownValue,
} from "../src/languages/hcl/values/value.ts";
import { folder } from "./support/folder.ts";
import { hcl, hclFailure } from "./support/hcl.ts";

const cause = { address: "data.project.this.id", reason: "is read from a provider" };
const names = { u: unknownValue(cause), secret: { ...stringValue("hunter2"), sensitive: true } };

function filesOf(contents) {
  const root = folder(contents);
  return openFiles(root, root);
}

describe("syntax", () => {
  test("reports a mistake in each top-level block", () => {
    const { findings, body } = parseFile(
      fileSource("a.tf", "a {\n  x = 'y'\n}\nb {\n  x = [1 2]\n}\nc {}\n"),
    );
    expect(findings.map(formatPosition)).toEqual(["a.tf:2:7", "a.tf:5:10"]);
    expect(body.blocks.map(({ type }) => type)).toEqual(["c"]);
  });

  test("keeps the CRLF of a heredoc, as OpenTofu does", () => {
    expect(toData(hcl("<<-A\r\n  a\r\n\r\n   b\r\n  A\r\n"))).toBe("a\r\n\r\n b\r\n");
  });

  test("fills optional attributes, outermost first", () => {
    const type =
      "list(object({ a = optional(object({ b = optional(number, 1) }), {}), c = optional(string) }))";
    const constraint = readConstraint(parseExpression(fileSource("a.tf", type)));
    expect(toData(conform(hcl("[{ a = null, c = 2, d = 3 }]"), constraint))).toEqual([
      { a: { b: 1 }, c: "2" },
    ]);
  });
});

describe("unknown values", () => {
  test.for([
    "try(u.a, 1)",
    "can(u.a)",
    "try([upper(u)], 1)",
    "u ? 1 : 1",
    '"a${u}"',
    '"%{ if u }a%{ endif }"',
    "[for x in u : 1]",
    "[for x in [1] : x if u]",
    "{ (u) = 1 }",
    "u == null",
    "length(toset([u, 1]))",
    "flatten([u])",
    "merge({}, u)",
    "coalesce(u, 1)",
    "contains([u], 1)",
    "u[*]",
    "max(u...)",
    "jsonencode({ a = u })",
    "u && true",
  ])("%s is unknown, with the cause", (text) => {
    expect(hcl(text, { names })).toMatchObject({ kind: "unknown", cause });
  });

  test.for([
    "{ a = u, b = 2 }.b",
    "length([u, u])",
    "merge({ a = u }, { b = 2 }).b",
    "u && false ? 1 : 2",
    'lookup({ a = 2 }, "a", u)',
    "true ? 2 : u",
    "coalesce(2, u)",
  ])("%s is known", (text) => expect(toData(hcl(text, { names }))).toBe(2));

  test("impure functions are unknown", () => {
    expect(firstUnknown(hcl('try(timestamp(), "")'))?.cause.address).toBe("timestamp()");
  });
});

describe("sensitive values", () => {
  test.for([
    "{}[secret]",
    "lookup({}, secret)",
    "cidrhost(secret, 1)",
    'regex("(${secret}", "")',
    "{ for x in [1, 2] : secret => x }",
    "[for k, v in { (secret) = 1 } : {}[k]]",
    "{ (secret) = 1 }.hunter",
    'yamldecode("a: *${secret}")',
    "file(secret)",
    "try({}[secret])",
    'templatestring("$${${secret}}", {})',
  ])("%s fails without showing it", (text) => {
    expect(JSON.stringify(hclFailure(text, { names, files: filesOf({}) }))).not.toContain("hunter2");
  });

  test.for([
    '"a${secret}"',
    "jsonencode([secret])",
    "toset([secret])",
    'secret == "" ? 1 : 2',
    "merge({ a = secret }).a",
    "coalesce(secret)",
  ])("%s is sensitive", (text) => expect(holdsSensitive(hcl(text, { names }))).toBe(true));
});

describe("positions", () => {
  const field = (text, path, files?) =>
    formatPosition(readYaml(textSourceOf(hcl(text, { files })), "kubectl").documents[0].origin(path));

  test("pass through indentation, directives and encoded parts of a heredoc", () => {
    const text =
      '<<-A\n    a: ${indent(2, "1\\n2")}\n    %{ for v in [1, 2] }\n    k${v}: x\n    %{ endfor }\n    m: ${jsonencode({\n      z = 1\n    })}\n  A\n';
    expect([field(text, ["k2"]), field(text, ["m", "z"])]).toEqual(["main.tf:4:5", "main.tf:7:7"]);
  });

  test("lead from yamlencode to the item that wrote a field", () => {
    expect(field('yamlencode(merge({ a = 1 }, {\n  b = concat(["x"], [\n"y"])\n}))', ["b", 1])).toBe(
      "main.tf:3:1",
    );
  });

  test("lead into a template file, and through yamldecode", () => {
    const files = filesOf({ "t.yaml": "a: ${x}\nb:\n  c: 1\n" });
    expect(field('templatefile("t.yaml", { x = 1 })', ["b", "c"], files)).toBe("t.yaml:3:3");
    const value = hcl('[yamldecode(file("t.yaml"))]', { files });
    expect(formatPosition(originOf(value, value.at)([0, "b", "c"]))).toBe("t.yaml:3:3");
  });
});

describe("what try does not catch", () => {
  const doubled = (first: string, step: string) =>
    Array.from({ length: 40 }).reduce<string>((inner) => `[for x in [${inner}] : ${step}][0]`, first);
  test.for([
    ["nesting", `${"[".repeat(5000)}`],
    ["range", "range(2000)"],
    ["setproduct", "setproduct(range(100), range(100), range(100))"],
    ["a growing string", doubled('"a"', '"${x}${x}"')],
    ["a growing collection", doubled("1", "[x, x]")],
    ["padding", 'format("%999999999s", "")'],
    ["precision", 'format("%.999999f", 1)'],
    ["depth through templates", 'templatefile("deep", {})'],
    ["an exponent", 'tonumber("1e99999999")'],
    ["a YAML cycle", 'yamldecode("&a [*a]")'],
    ["a template that renders itself", 'templatefile("self", {})'],
    ["steps", '[for s in [format("%999999s", "")] : [for i in range(1000) : startswith(s, "a")]]'],
  ])("the limit on %s", ([, text]) => {
    const files = filesOf({
      self: '${templatefile("self", {})}',
      deep: `\${${"[for x in [1] : ".repeat(50)}templatefile("deep", {})${"]".repeat(50)}}`,
    });
    expect(hclFailure(`try(${text}, 1)`, { files }).rule).toBe("terraform/limit");
  });

  test("an undeclared name", () => {
    expect(hclFailure("try(nope, 1)").rule).toBe("terraform/undeclared-reference");
  });

  test("a path outside the repository, unlike a missing file", () => {
    const files = filesOf({});
    expect(hclFailure('try(file("../other"), 1)', { files }).message).toContain("outside");
    expect(toData(hcl('try(file("other"), 1)', { files }))).toBe(1);
  });
});

// The values are those that hashicorp/kubernetes 3.1.0 gives.
describe("the functions of the Kubernetes provider", () => {
  const HEAD = "apiVersion: v1\nkind: A\nmetadata: {}\n";
  const head = { apiVersion: "v1", kind: "A", metadata: {} };
  const call = (name, argument) => `provider::kubernetes::manifest_${name}(${JSON.stringify(argument)})`;

  test("manifest_decode types scalars as kubectl does", () => {
    const decoded = hcl(call("decode", `---\n${HEAD}a: [yes, 0644, 2024-01-02, ~, 1.10]`));
    expect(toData(decoded)).toEqual({ ...head, a: [true, 420, "2024-01-02", null, 1.1] });
  });

  test("manifest_decode_multi skips empty documents, and trims those before a separator", () => {
    const document = `${HEAD}a: |\n  x\n`;
    expect(toData(hcl(call("decode_multi", `${document}---\n# None.\n---\n${document}`)))).toEqual([
      { ...head, a: "x" },
      { ...head, a: "x\n" },
    ]);
  });

  test("manifest_encode writes one document for an object, and separate ones for a list", () => {
    expect(toData(hcl(call("encode", head)))).toBe(HEAD);
    expect(toData(hcl(call("encode", [head, head])))).toBe(`---\n${HEAD}---\n${HEAD}`);
  });

  test.for([
    [call("decode", `${HEAD}---\n${HEAD}`), "exactly one"],
    [call("decode", "apiVersion: v1\nkind: A"), "metadata"],
    [call("encode", { kind: "A" }), "apiVersion"],
  ])("%s is refused", ([expression, words]) => {
    expect(hclFailure(expression).message).toContain(words);
  });
});
