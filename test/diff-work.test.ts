// Work that `diff` shares with the `check` of each side, counted rather than timed.
import { expect, test, vi } from "vitest";
import { buildRbac } from "../src/apis/rbac/build.ts";
import { compare, CONFIG, TEAM } from "./support/diff-fleet.ts";

vi.mock("../src/apis/rbac/build.ts", { spy: true });

test.for([
  { name: "with an inventory", given: [] },
  { name: "without one", given: [[CONFIG]] },
])("the access of an edited destination is worked out once for each side, $name", async ({ given }) => {
  buildRbac.mockClear();
  await compare({ given, edits: [[TEAM, "sellers", "buyers"]] });
  const lists = buildRbac.mock.calls.map(([objects]) => objects);
  const isRepeat = (list, i) =>
    lists
      .slice(0, i)
      .some((other) => other.length === list.length && other.every((one, j) => one === list[j]));
  expect(lists.length).toBeGreaterThan(1);
  expect(lists.filter(isRepeat)).toEqual([]);
});
