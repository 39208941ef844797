import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { namesOf, openRelease, placesOf } from "../test/support/released.ts";

const RELEASE = inProject("../shared/corpus/released/0.1.0");
const verdicts = JSON.parse(readFileSync(join(RELEASE, "verdicts.json"), "utf8"));

test.for(Object.keys(verdicts.sent))("%s is sent what 0.1.0 sent it", (cluster) => {
  const objects = openRelease(RELEASE).json(["build", "--cluster", cluster]);
  expect(namesOf(objects)).toEqual(verdicts.sent[cluster].toSorted());
  expect(objects.find(({ kind }) => kind === "Role")).toEqual(verdicts.roles[cluster]);
});

test("exported clusters choose by their labels", () => {
  const { json } = openRelease(RELEASE);
  const sent = (cluster) => namesOf(json(["build", "../exported-clusters", "--cluster", cluster]));
  expect([sent("prod-1"), sent("staging-1")]).toEqual([["ConfigMap/web/settings"], []]);
});

test("a context stands for its cluster", () => {
  const { clusters } = openRelease(RELEASE).json(["audit", "--context", "admin@prod"]);
  expect(clusters.map(({ name }) => name)).toEqual(["prod-1"]);
});

test("the waivers and the baseline accept what they did", () => {
  const { waived, baselined, summary } = openRelease(RELEASE).json([
    "check",
    "--baseline",
    "fleetward-baseline.json",
  ]);
  expect(placesOf(waived)).toEqual(verdicts.waived.toSorted());
  expect(placesOf(baselined)).toEqual(verdicts.baselined.toSorted());
  expect(summary.unusedBaselineEntries).toBe(0);
});

test("the snapshots give the verdicts that they did", () => {
  const { audit } = openRelease(RELEASE);
  expect({ withKeyAndHub: audit(["--hub", "hub"], "0".repeat(32)), withNeither: audit() }).toEqual(
    verdicts.audit,
  );
});
