import { expect, test } from "vitest";
import { statusWith } from "./conditions.ts";

const ready = { type: "Ready", status: "True", reason: "Synced", message: "" };
const [MONDAY, FRIDAY] = ["2026-01-05T00:00:00Z", "2026-01-09T00:00:00Z"];
const first = statusWith(
  { metadata: { generation: 1 } },
  [ready, { ...ready, type: "Old" }],
  new Date(MONDAY),
);

test.for([
  { name: "stays when nothing changes", change: {}, time: MONDAY },
  { name: "stays when only the reason changes", change: { reason: "Adopted" }, time: MONDAY },
  { name: "moves with the status", change: { status: "False" }, time: FRIDAY },
])("the transition time $name, and other conditions go", ({ change, time }) => {
  const object = { metadata: { generation: 2 }, status: first };
  expect(statusWith(object, [{ ...ready, ...change }], new Date(FRIDAY))).toEqual({
    observedGeneration: 2,
    conditions: [{ ...ready, ...change, observedGeneration: 2, lastTransitionTime: time }],
  });
});

test("a long message is cut to text that the server stores unchanged", () => {
  const [{ message }] = statusWith({}, [{ ...ready, message: `x${"🔑".repeat(20_000)}` }]).conditions;
  expect(message).toHaveLength(32_768);
  expect(message.isWellFormed()).toBe(true);
});
