import { expect, test } from "vitest";
import { addedTo, overwritten } from "./enforce.ts";

const subject = (kind, name) => ({ kind, name });
const [user, group] = [subject("User", "ops"), subject("Group", "ops")];

test.for([
  ["a new key is added", { a: 1 }, { b: 2 }, { a: 1, b: 2 }],
  ["two values conflict", { a: 1 }, { a: 2 }, undefined],
  ["one quantity in two units is one value", { m: "1Gi" }, { m: "1024Mi" }, { m: "1Gi" }],
  ["a number is met by its text", { p: "80" }, { p: 80 }, { p: "80" }],
  ["text is not met by its number", { p: 80 }, { p: "80" }, undefined],
  ["null clears a scalar, and so conflicts", { a: 1 }, { a: null }, undefined],
  ["null accepts any map", { a: { b: 1 } }, { a: null }, { a: { b: 1 } }],
  ["duplicates count", { l: ["a"] }, { l: ["a", "a"] }, { l: ["a", "a"] }],
  [
    "named items merge in place",
    { l: [{ name: "x", a: 1 }] },
    { l: [{ name: "x", b: 2 }] },
    { l: [{ name: "x", a: 1, b: 2 }] },
  ],
  [
    "an unnamed item is added, not widened",
    { l: [{ v: ["get"] }] },
    { l: [{ v: ["list"] }] },
    { l: [{ v: ["get"] }, { v: ["list"] }] },
  ],
  [
    "either of a User and a Group of one name may be there",
    { l: [user] },
    { l: [group] },
    { l: [user, group] },
  ],
])("adding: %s", ([, held, wanted, sum]) => {
  expect(addedTo(held, wanted)).toEqual(sum);
});

test.for([
  ["a value is replaced, and nothing added", { a: 1, b: 1 }, { a: 2, c: 3 }, { a: 2, b: 1 }],
  ["null clears a scalar", { a: 1, b: 1 }, { a: null }, { b: 1 }],
  ["an equal quantity stays as it is", { m: "1Gi" }, { m: "1024Mi" }, { m: "1Gi" }],
  ["a Group overwrites the User of its name", { l: [user] }, { l: [group] }, { l: [group] }],
  ["unless the User is wanted too", { l: [user] }, { l: [group, user] }, { l: [user] }],
  ["an unnamed item stays", { l: [{ v: ["get"] }] }, { l: [{ v: ["list"] }] }, { l: [{ v: ["get"] }] }],
])("overwriting: %s", ([, held, wanted, rest]) => {
  expect(overwritten(held, wanted)).toEqual(rest);
});
