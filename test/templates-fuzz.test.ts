import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTemplates } from "../src/apis/ocm/templates/engine.ts";
import { templateMistakes } from "../src/apis/ocm/templates/mistakes.ts";
import { dumpYaml } from "../src/languages/go-template/values/yaml.ts";
import { fileSource } from "../src/core/text-source.ts";
import { readYaml } from "../src/core/yaml/read.ts";
import { GENERATORS, SOUP } from "./support/template-probes.ts";

const templates = await loadTemplates();
const lookup = () => ({ status: "absent" });

/** A valid template with a piece cut out, and perhaps another put in. */
const damaged = fc
  .tuple(
    fc.oneof(...Object.values(GENERATORS)),
    fc.nat(),
    fc.nat(3),
    fc.string({ unit: "binary", maxLength: 1 }),
  )
  .map(
    ([text, at, cut, added]) =>
      text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut),
  );

test("any text gives a result, and any finding a place inside the text", () => {
  const statuses = new Set();
  const property = fc.property(fc.oneof(SOUP, damaged), (text) => {
    const origin = ([offset = 0]) => ({ file: "raw", line: 1, column: offset });
    const { status, finding } = templates.renderRaw({ object: text, origin }, { lookup });
    statuses.add(finding?.rule ?? status);
    // The YAML parser adds a last line break.
    expect(finding?.column ?? 0).toBeLessThanOrEqual(text.length + 1);
    const policy = { spec: { "object-templates-raw": text.replace("{{", "{{hub").replace("}}", "hub}}") } };
    for (const { hint } of templateMistakes(policy, { onHub: true, onCluster: true }))
      expect(hint).not.toBe("");
  });
  fc.assert(property, { seed: 8, numRuns: 4000 });
  expect([...statuses]).toEqual(expect.arrayContaining(["rendered", "template/syntax", "template/failed"]));
});

test("the text that templates run over reads back as the same definition", () => {
  const text = fc.string({
    unit: fc.constantFrom(..."a1 \n\t'\"#:-{}|\\.é😀<~".split(/(?:)/u), "no", "0x1"),
    maxLength: 6,
  });
  const key = fc.oneof(
    text.filter((name) => name !== "<<"),
    fc.constant("k".repeat(200)),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const property = fc.property(value, (inner) => {
    const { documents } = readYaml(fileSource("dump", dumpYaml({ inner }).text), "kustomize");
    expect(documents[0]?.object).toEqual({ inner });
  });
  fc.assert(property, { seed: 8, numRuns: 2000 });
});
