import { expect, test } from "vitest";
import { provenMergeBase } from "./merge-base.ts";

/** `a:bc` is a commit at hand with two parents. */
test.for([
  ["a parent that the other names", "a:x b:a", "a"],
  ["an ancestor, whatever else breaks off", "a:bx b:y", "b"],
  ["a fork that both sides reach", "a:m b:cd c:m d:c m:x", "m"],
  ["a fork that is only named", "a:m b:m", "m"],
  ["lines that break off before they meet", "a:x b:y", undefined],
  ["a side line that may fork later", "a:m b:mx m:", undefined],
  ["two forks, of which either may be older", "a:mn b:mn m:x n:y", undefined],
])("%s", ([, history, expected]) => {
  const parents = new Map(history.split(" ").map((commit) => [commit[0], commit.slice(2).split("")]));
  expect([provenMergeBase(parents, "a", "b"), provenMergeBase(parents, "b", "a")]).toEqual([
    expected,
    expected,
  ]);
});
