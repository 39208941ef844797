import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { formatPosition } from "../src/core/origin.ts";
import { holdsTemplate } from "../src/model/placed.ts";
import { fileSource } from "../src/core/text-source.ts";
import { readObjects } from "../src/core/yaml/read.ts";
import { templateMistakes } from "../src/apis/ocm/templates/mistakes.ts";
import { templatesOf } from "../src/apis/ocm/unwrap/contents.ts";
import { loadFleet } from "../src/engine/load.ts";

function objectsIn(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => /\.ya?ml$/.test(path) && statSync(path).isFile())
    .flatMap((path) => readObjects(fileSource(path, readFileSync(path, "utf8")), "kubectl").objects);
}

function expectAllToParse(objects, least) {
  const templates = objects
    .filter(({ object }) => object.kind === "Policy" || object.kind === "ConfigurationPolicy")
    .flatMap(templatesOf)
    .filter(({ object }) => holdsTemplate(object, /\{\{/));
  const mistakes = templates.flatMap(({ object, origin, phases }) =>
    templateMistakes(object, phases).map(({ path, message }) => `${formatPosition(origin(path))} ${message}`),
  );
  expect([...new Set(mistakes)]).toEqual([]);
  expect(templates.length).toBeGreaterThanOrEqual(least);
}

test("every template that the policy samples build parses", async () => {
  const { roots } = await loadFleet({
    cwd: inProject("../shared/corpus/repositories/acm-policy-samples"),
    paths: [],
    env: process.env,
  });
  expectAllToParse(
    roots.flatMap(({ objects }) => objects),
    400,
  );
});

test("every template that the upstream generator wrote parses", () => {
  expectAllToParse(objectsIn(inProject("../shared/corpus/generator/expected")), 190);
});
