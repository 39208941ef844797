import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { groupBy } from "../src/core/groups.ts";

/** What each command, controller and set of checks exports for its table to load. */
const CONVENTIONAL = ["define", "run", "controller", "groups"];

const EXPORT = /^export (?:async |abstract )?(?:function\*?|const|let|class|interface|type) (\w+)/gm;

function exportsOf(file: string) {
  const names = Array.from(
    readFileSync(inProject(`src/${file}`), "utf8").matchAll(EXPORT),
    ([, name]) => name,
  );
  return [...new Set(names)].map((name) => ({ name, file }));
}

test("an exported name means one thing", () => {
  const exported = readdirSync(inProject("src"), { recursive: true, encoding: "utf8" })
    .filter((file) => /(?<!\.test|\.d)\.ts$/.test(file))
    .flatMap(exportsOf);
  expect(exported.map(({ name }) => name)).toEqual(expect.arrayContaining(CONVENTIONAL));
  const shared = [...groupBy(exported, ({ name }) => name)]
    .filter(([name, places]) => places.length > 1 && !CONVENTIONAL.includes(name))
    .map(([name, places]) => `${name}: ${places.map(({ file }) => file).join(", ")}`);
  expect(shared).toEqual([]);
});
