import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProjectJson } from "../scripts/project.mjs";
import { CONTROLLERS } from "../src/operator/controller-table.ts";
import { CHART } from "./support/chart.ts";
import { fleetward } from "./support/commands.ts";

test("the chart's CRDs are those that `fleetward crds` prints; `npm run schemas` rewrites them", async () => {
  for (const name of Object.keys(CONTROLLERS)) {
    const { stdout } = fleetward(["crds", "--controllers", name, "-o", "json"], { cwd: CHART });
    await expect(stdout).toMatchFileSnapshot(join(CHART, "definitions", `${name}.json`));
  }
});

test("the chart has the package's version", () => {
  const { version } = readProjectJson("package.json");
  const chart = readFileSync(join(CHART, "Chart.yaml"), "utf8");
  expect(chart).toContain(`version: ${version}\nappVersion: ${version}\n`);
});
