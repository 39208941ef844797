import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ruleCatalogue } from "./catalogue.ts";
import { FEATURES } from "./features.ts";

const SOURCE = new URL("../../", import.meta.url);
const rules = await ruleCatalogue();
const ids = rules.map(({ id }) => id);

/** The ids that code spells out, and those that two helpers put together. */
function idsIn(code) {
  const areas = [...new Set(ids.map((id) => id.split("/")[0]))].join("|");
  const all = (pattern) => [...code.matchAll(pattern)].map((match) => match[1]);
  return [
    ...all(/\brule(?::| =) "([a-z]+\/[a-z-]+)"/gi),
    ...all(new RegExp(`"((?:${areas})/[a-z]+(?:-[a-z]+)*)"`, "g")),
    ...all(/\bmistake\(\s*"([a-z-]+)"/g).map((name) => `terraform/${name}`),
    ...all(/\bmismatchFinding\(.*?"([a-z]+)"\)/g).flatMap((area) =>
      ["unknown-field", "wrong-type", "wrong-value"].map((name) => `${area}/${name}`),
    ),
  ];
}

const used = new Set(
  readdirSync(SOURCE, { recursive: true })
    .filter((name) => /(?<!\.test)\.ts$/.test(name) && !/check.catalogue./.test(name))
    .flatMap((name) => idsIn(readFileSync(new URL(name, SOURCE), "utf8"))),
);

test("every id that the code can report is documented, by its row or the engine", () => {
  expect([...used].filter((id) => !ids.includes(id))).toEqual([]);
});

test("every documented id is one that the code can report", async () => {
  // A rule that `check` runs reports its own id, however that is put together.
  const run = (await Promise.all(FEATURES.analyses.map((row) => row.rules()))).flat().map(({ id }) => id);
  expect(ids.filter((id) => !used.has(id) && !run.includes(id))).toEqual([]);
});

test("each id is documented once, in full", () => {
  expect(ids.filter((id, i) => ids.indexOf(id) !== i)).toEqual([]);
  expect(rules.filter(({ title, explanation, fix }) => !title || !explanation || !fix)).toEqual([]);
});
