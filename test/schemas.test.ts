// The files in schemas/ are made from the definitions that validate input. `npm run schemas` rewrites them.
import { expect, test } from "vitest";
import { configJsonSchema } from "../src/sources/generator/json-schema.ts";
import { accessJsonSchema } from "../src/sources/access/schema.ts";
import { fleetJsonSchema } from "../src/engine/config/schema.ts";
import { allRules } from "../src/engine/check/catalogue.ts";
import { rulesPage } from "../src/report/check/rules.ts";

test.for([
  { file: "policy-generator.json", schema: configJsonSchema },
  { file: "access.json", schema: accessJsonSchema },
  { file: "fleetward.json", schema: fleetJsonSchema },
])("schemas/$file is current", async ({ file, schema }) => {
  await expect(`${JSON.stringify(schema(), null, 2)}\n`).toMatchFileSnapshot(`../schemas/${file}`);
});

test("docs/rules.md is current", async () => {
  await expect(rulesPage(await allRules())).toMatchFileSnapshot("../docs/rules.md");
});
