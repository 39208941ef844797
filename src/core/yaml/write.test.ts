import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { writeJson } from "../json.ts";
import { fileSource } from "../text-source.ts";
import { readYaml } from "./read.ts";
import { writeYaml } from "./write.ts";

const PIECES = [
  ..."0189_.-+:eExob \n\t#'\"{[|>&*!%~<=".split(""),
  "yes",
  "No",
  "null",
  "2024-01-02",
  "T",
  ".inf",
  "é",
  "\u0085",
  "---",
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(""));

test("any string, as key or value, is read back unchanged in both dialects", () => {
  fc.assert(
    fc.property(awkward, awkward, fc.constantFrom("kubectl", "kustomize"), (key, text, dialect) => {
      const value = { [key]: [text, { text }] };
      expect(readYaml(fileSource("a", writeYaml(value)), dialect).documents[0]?.object).toEqual(value);
    }),
    { seed: 7, numRuns: 5000 },
  );
});

test("numbers keep every digit", () => {
  const value = { big: 18446744073709551615n, small: 1.5e-7, none: null, endless: Infinity };
  expect(writeYaml(value)).toBe("big: 18446744073709551615\nendless: .inf\nnone: null\nsmall: 1.5e-7\n");
  expect(writeJson([value.big, {}, []])).toBe("[\n  18446744073709551615,\n  {},\n  []\n]");
});

test("a long template is never folded", () => {
  const template = `{{ fromConfigMap ${'"some-long-argument" '.repeat(20)}}}`;
  expect(writeYaml({ template })).toBe(`template: '${template}'\n`);
});

test("maps and lists are laid out as js-yaml lays them out", () => {
  const text = fc.oneof(
    fc.stringMatching(/^[a-d :#'\n-]{0,6}$/),
    fc.constantFrom("k".repeat(1024), "k".repeat(1025), "k\n".repeat(600), "__proto__", "  a\n\n  b\n\n"),
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
      fc.array(tie("node"), { maxLength: 3 }),
      fc.dictionary(text, tie("node"), { maxKeys: 4 }),
    ),
  }));
  fc.assert(
    fc.property(node, (value) => {
      expect(writeYaml(value)).toBe(dump(value, { lineWidth: -1, noRefs: true, sortKeys: true }));
    }),
    { seed: 7, numRuns: 200 },
  );
});
