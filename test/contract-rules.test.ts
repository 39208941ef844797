// Every rule has a firing and a quiet example in test/rule-examples, in the file named after its area.
import { readdirSync } from "node:fs";
import { afterAll, expect, onTestFailed, test } from "vitest";
import { ruleCatalogue } from "../src/cli/catalogue.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { describeWith } from "./support/programs.ts";
import { placeOf, runExample } from "./support/rule-examples.ts";

const ids = (await ruleCatalogue()).map(({ id }) => id);
const areas = await Promise.all(
  readdirSync(new URL("rule-examples", import.meta.url)).map(async (name) => {
    const area = name.replace(/\.ts$/, "");
    return { area, examples: (await import(`./rule-examples/${area}.ts`)).EXAMPLES };
  }),
);
const examples = Object.assign({}, ...areas.map((each) => each.examples));

let sharedCluster;
afterAll(async () => (await sharedCluster)?.stop());

test("every rule has its examples", () => {
  expect(ids.filter((id) => !examples[id])).toEqual([]);
});

test.for(areas)("every example of $area is of a rule of that area", ({ area, examples: own }) => {
  expect(Object.keys(own).filter((id) => !ids.includes(id) || !id.startsWith(`${area}/`))).toEqual([]);
});

async function run(example, fires) {
  const needsCluster = example.needs === CLUSTER_PROGRAMS;
  const cluster = needsCluster ? await (sharedCluster ??= startCluster({ controllers: true })) : undefined;
  const result = await runExample(example, fires, cluster);
  onTestFailed(() => void process.stderr.write(`${result.report}\n`));
  return result;
}

for (const id of ids.filter((each) => examples[each])) {
  const example = examples[id];
  describeWith(example.needs ?? [], id, () => {
    test("fires", async () => {
      const { findings } = await run(example, true);
      const what = example.isCause ? { type: "unknown" } : { rule: id };
      const words = expect.stringMatching(/\w/);
      expect(findings).toContainEqual(
        expect.objectContaining({ ...what, ...placeOf(example), message: words, hint: words }),
      );
    });

    test("is quiet on a near miss, which is sound and read in full", async () => {
      const { findings, isAnalysed } = await run(example, false);
      expect(findings.filter(({ rule, severity }) => rule === id || severity === "error")).toEqual([]);
      expect(isAnalysed).toBe(true);
    });
  });
}
