import { expect, test } from "vitest";
import { fieldChanges } from "./field-diff.ts";
import { HIDDEN, scrubbed } from "./masking.ts";
import { startOf } from "./origin.ts";

const changes = (before, after) => fieldChanges({ object: before }, { object: after });
const secret = (stringData) => ({ kind: "Secret", stringData });

test.for([
  { name: "an insertion", before: [1, 2], after: [0, 1, 2], found: [{ path: [0], after: 0 }] },
  { name: "a repeat", before: [1, 1], after: [1], found: [{ path: [1], before: 1 }] },
  {
    name: "an edited item",
    before: [{ a: 1, b: 1 }],
    after: [{ a: 1, b: 2 }],
    found: [{ path: [0, "b"], before: 1, after: 2 }],
  },
  {
    name: "a new order",
    before: [1, 2],
    after: [2, 1],
    found: [{ path: [], before: [1, 2], after: [2, 1] }],
  },
  {
    name: "an empty map",
    before: {},
    after: { constructor: {} },
    found: [{ path: ["constructor"], after: {} }],
  },
  {
    name: "a new Secret in a policy",
    before: [],
    after: [secret({ a: "x" })],
    found: [{ path: [0], after: secret({ a: HIDDEN }) }],
  },
  {
    name: "a Secret in text",
    before: "kind: Secret\na: 1",
    after: "kind: Secret\na: 2",
    found: [{ path: [], before: HIDDEN, after: HIDDEN }],
  },
])("$name", ({ before, after, found }) => {
  expect(changes(before, after)).toEqual(found);
});

test("a secret is scrubbed however a server spells it", () => {
  const source = { object: secret({ a: "correct\u0001battery", b: "e" }), origin: () => startOf("a") };
  const text = `"correct\\x01battery" ${btoa("correct\u0001battery")} []byte{0x63} "e" refused`;
  expect(scrubbed(text, source)).toBe('"(hidden)\\x01(hidden)" (hidden) (hidden) "(hidden)" refused');
});
