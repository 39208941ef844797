import { describe, expect, test } from "vitest";
import { embeddedSource, fileSource } from "../text-source.ts";
import { within } from "../origin.ts";
import { readObjects, readYaml } from "./read.ts";

const read = (text, dialect = "kustomize") => readYaml(fileSource("a.yaml", text), dialect);
const value = (text, dialect) => read(text, dialect).documents[0]?.object;
const place = (text, path, { dialect = "kustomize", document = 0 } = {}) => {
  const { line, column } = read(text, dialect).documents[document].origin(path);
  return `${line}:${column}`;
};

describe("scalars", () => {
  test.for([
    ["0644", 420],
    ["0o644", 420],
    ["0x1F", 31],
    ["0b101", 5],
    ["1_000", 1000],
    ["089", 89],
    ["-0", 0],
    ["1e3", 1000],
    ["1.10", 1.1],
    [".5", 0.5],
    ["12e4567", "12e4567"],
    ["4.14.2", "4.14.2"],
    ["12:30:45", "12:30:45"],
    ["=", "="],
    ["<<", "<<"],
    ["~", null],
    ["True", true],
    ["tRue", "tRue"],
    ["9007199254740993", 9007199254740993n],
    ["18446744073709551615", 18446744073709551615n],
    ["18446744073709551616", 18446744073709552000],
    ["!!str 5", "5"],
    ['!!int "5"', 5],
    ["!custom text", "text"],
  ])("both dialects read %s alike", ([text, expected]) => {
    expect(value(`v: ${text}`, "kubectl")).toEqual({ v: expected });
    expect(value(`v: ${text}`, "kustomize")).toEqual({ v: expected });
  });

  test.for([
    ["v: yes", { v: true }, { v: "yes" }],
    ["on: off", { true: false }, { on: "off" }],
    ["v: 2024-01-02", { v: "2024-01-02" }, { v: "2024-01-02T00:00:00Z" }],
    ["v: 2024-02-30", { v: "2024-02-30" }, { v: "2024-02-30" }],
    [
      "v: 2024-1-2t3:04:05.500+02:00",
      { v: "2024-1-2t3:04:05.500+02:00" },
      { v: "2024-01-02T03:04:05.5+02:00" },
    ],
    ["{a: 1, <<: {a: 2, b: 3}, b: 4}", { a: 2, b: 4 }, { a: 1, b: 4 }],
    ["<<: [{a: 1}, {a: 2}]", { a: 1 }, { a: 1 }],
    ["a: 1\na: 2", { a: 2 }, undefined],
  ])("the dialects read %s each in its own way", ([text, kubectl, kustomize]) => {
    expect([value(text, "kubectl"), value(text, "kustomize")]).toEqual([kubectl, kustomize]);
  });

  test.for(["kubectl", "kustomize"])("__proto__ is an ordinary key for %s", (dialect) => {
    expect(JSON.stringify(value("<<: {__proto__: {a: 1}}\nconstructor: 2", dialect))).toBe(
      '{"__proto__":{"a":1},"constructor":2}',
    );
  });
});

describe("positions", () => {
  const text = [
    "# heading",
    "base: &base",
    "  shared: 1",
    "rules:",
    "  # first",
    "  - verbs: [get,   list]",
    "  -",
    "  -",
    "    verbs: {a, b: 2}",
    "merged:",
    "  <<: *base",
    "  own: 2",
    "alias: *base",
    '"quoted key": 3',
    "patch: |",
    "  kind: Role",
    "  rules:",
    "    - verbs: []",
    "",
  ].join("\n");

  test.for([
    [[], "2:1"],
    [["rules", 0], "6:5"],
    [["rules", 0, "verbs", 1], "6:20"],
    [["rules", 2], "9:5"],
    [["rules", 2, "verbs", "b"], "9:16"],
    [["merged", "shared"], "3:3"],
    [["merged", "own"], "12:3"],
    [["alias", "shared"], "3:3"],
    [["quoted key"], "14:1"],
    [["rules", 0, "absent", "deeper"], "6:5"],
  ])("%j is at %s, in either dialect and with either line ending", ([path, expected]) => {
    for (const dialect of ["kubectl", "kustomize"]) {
      expect(place(text, path, { dialect })).toBe(expected);
      expect(place(text.replaceAll("\n", "\r\n"), path, { dialect })).toBe(expected);
    }
  });

  test.for(["\n", "\r\n"])("YAML inside a block scalar keeps the file's lines (%j)", (ending) => {
    const [{ object, origin }] = read(text.replaceAll("\n", ending)).documents;
    const [inner] = readYaml(embeddedSource(object.patch, within(origin, "patch")), "kustomize").documents;
    expect(inner.origin(["rules", 0, "verbs"])).toEqual({ file: "a.yaml", line: 18, column: 7 });
  });

  test("empty documents are dropped without moving the others", () => {
    expect(place("---\n# nothing\n---\na: 1\n---\n---\nb: 2", ["b"], { document: 1 })).toBe("7:1");
  });
});

describe("refusals", () => {
  const bomb = Array.from(
    { length: 9 },
    (_, i) =>
      `a${i}: &a${i} [${Array(9)
        .fill(i ? `*a${i - 1}` : "x")
        .join()}]`,
  ).join("\n");
  const bigText = `a: &a ${"x".repeat(100_000)}\nb: [${Array(1000).fill("*a").join()}]`;

  test.for([
    { name: "an alias bomb", text: bomb, rule: "yaml/limit" },
    { name: "one long string aliased many times", text: bigText, rule: "yaml/limit" },
    { name: "a value that contains itself", text: "a: &a [*a]", rule: "yaml/limit", line: 1 },
    { name: "deep nesting", text: "[".repeat(100_000), rule: "yaml/limit", line: 1 },
    { name: "a tab", text: "a:\n\tb: 1", rule: "yaml/syntax", line: 2 },
    { name: "a duplicate key", text: "a: 1\nb: 2\na: 3", rule: "yaml/duplicate-key", line: 3 },
    { name: "a bare template", text: "a: 1\nb: {{ .Name }}", rule: "yaml/unquoted-template", line: 2 },
    {
      name: "a bare template with a suffix",
      text: "a: 1\nb: {{ .Name }}-x",
      rule: "yaml/unquoted-template",
      line: 2,
    },
    { name: "an unclosed quote", text: 'a: 1\nb: "open\nc: 3\nd: 4\n', rule: "yaml/syntax", line: 2 },
    {
      name: "a quote closed by a later one",
      text: 'a: 1\nb: "open\nc: 3\nd: "x"\n',
      rule: "yaml/syntax",
      line: 2,
    },
    { name: "an unclosed list", text: "a: 1\nb: [x, y\nc: 3\nd: 4\n", rule: "yaml/syntax", line: 2 },
    { name: "an over-indented key", text: "a:\n  b: 1\n   c: 2\n", rule: "yaml/syntax", line: 3 },
  ])("$name", ({ text, rule, line }) => {
    const { documents, findings } = read(text);
    expect(documents).toEqual([]);
    expect(findings).toMatchObject([{ rule, severity: "error", ...(line && { line }) }]);
  });

  test("a message never quotes a value", () => {
    const { findings } = read("password: *hunter2");
    expect(findings).toHaveLength(1);
    expect(JSON.stringify(findings)).not.toContain("hunter2");
  });

  test("a document that is not a map is named, and the others are kept", () => {
    const { objects, findings } = readObjects(fileSource("a.yaml", "a: 1\n---\n- b\n"), "kubectl");
    expect(objects).toHaveLength(1);
    expect(findings).toMatchObject([{ rule: "yaml/not-an-object", line: 3 }]);
  });
});

test.for([
  ["a: |\n  x\n  y", "x\ny"],
  ["a: |\r\n  x\r\n  y", "x\ny"],
  ["a: >\n  x\n  y", "x y"],
  ["a: |-\n  x", "x"],
  ["a: |\n  x\n    ", "x\n  "],
  ["a: |\n  x\n  ", "x\n"],
  ["a: |\n  x\n# x", "x\n"],
  ["b: &b |\n  b\na: *b", "b\n"],
  ['a: "\\"\\n"', '"\n'],
  ["a: !!binary |\n  eAo=", "x\n"],
])("a text that ends without a line break is not given one: %j", ([text, wanted]) => {
  expect(value(text).a).toBe(wanted);
});
