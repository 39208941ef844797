import fc from "fast-check";
import { expect, test } from "vitest";
import { fileSource } from "../src/core/text-source.ts";
import { evaluate } from "../src/languages/hcl/evaluate/evaluate.ts";
import { closedScope, createSession } from "../src/languages/hcl/evaluate/scope.ts";
import { FUNCTIONS } from "../src/languages/hcl/functions/index.ts";
import { parseFile } from "../src/languages/hcl/syntax/parse.ts";
import { findingOf } from "../src/languages/hcl/values/errors.ts";
import { EXPRESSIONS } from "./support/hcl-expressions.ts";

const SCRAPS = [
  ...'{}[]()"\\$%~.,:?=*#/-<\n\r\0é'.split(""),
  "${",
  "%{",
  "/*",
  "<<-A\n",
  "...",
  "for ",
  "1e999",
  "\ud800",
  "",
];
const edit = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...SCRAPS));

test("a mutated file gives values or positioned errors, and nothing else", { timeout: 60_000 }, () => {
  const seen = { values: 0, errors: 0 };
  const property = fc.property(
    fc.oneof(...Object.values(EXPRESSIONS)),
    fc.array(edit, { maxLength: 3 }),
    (expression, edits) => {
      let text = `block "label" {\n  a = ${expression}\n}\n`;
      for (const [at, removed, scrap] of edits) {
        const offset = at % text.length;
        text = text.slice(0, offset) + scrap + text.slice(offset + removed);
      }
      const parsed = parseFile(fileSource("main.tf", text));
      const findings = [...parsed.findings];
      for (const attribute of parsed.body.blocks.flatMap(({ body }) => [...body.attributes.values()])) {
        try {
          evaluate(attribute.expression, closedScope(createSession({ functions: FUNCTIONS })));
          seen.values++;
        } catch (error) {
          findings.push(findingOf(error, () => ({ file: "nowhere", line: 0, column: 0 })));
        }
      }
      seen.errors += findings.length;
      const lines = text.split(/\r\n?|\n/).length;
      return findings.every(
        (f) => f.file === "main.tf" && f.line >= 1 && f.line <= lines && f.column >= 1 && f.hint !== "",
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 8000 });
  expect(Math.min(seen.values, seen.errors)).toBeGreaterThan(1000);
});
