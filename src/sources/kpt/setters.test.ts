import { expect, test } from "vitest";
import { fileSource } from "../../core/text-source.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { applySetters } from "./setters.ts";

const SETTERS = new Map(
  Object.entries({ team: "web", count: "3", odd: "a: #b", none: "", ranges: "- 10.0.0.0/8\n- b\n" }),
);
const read = (text: string) => readObjects(applySetters(fileSource("a.yaml", text), SETTERS), "kubectl");

test.for([
  { name: "a scalar", text: "a: x # kpt-set: ${team}-admins", value: { a: "web-admins" } },
  { name: "a plain value takes its new type", text: "a: x # kpt-set: ${count}", value: { a: 3 } },
  { name: "a quoted value stays text", text: 'a: "1" # kpt-set: ${count}', value: { a: "3" } },
  { name: "YAML in a value stays text", text: "a: x # kpt-set: ${odd}", value: { a: "a: #b" } },
  { name: "an empty value", text: "a: x # kpt-set: ${none}", value: { a: "" } },
  { name: "an unset setter", text: "a: x # kpt-set: ${other}", value: { a: "x" } },
  { name: "an unset part", text: "a: app:v1 # kpt-set: ${team}:${tag}", value: { a: "web:v1" } },
  {
    name: "list items",
    text: "a:\n- user:x # kpt-set: user:${team}\n- b: x # kpt-set: ${team}",
    value: { a: ["user:web", { b: "web" }] },
  },
  {
    name: "a list",
    text: "a: # kpt-set: ${ranges}\n- x\n# note\n- z\nb: 1",
    value: { a: ["10.0.0.0/8", "b"], b: 1 },
  },
  {
    name: "a list in an item",
    text: "a:\n- b: # kpt-set: ${ranges}\n  - x\n- c",
    value: { a: [{ b: ["10.0.0.0/8", "b"] }, "c"] },
  },
  { name: "a flow list", text: "a: [x] # kpt-set: ${none}", value: { a: [] } },
  { name: "a marked block", text: "a: | # kpt-set: ${team}\n  x\nb: 1", value: { a: "web", b: 1 } },
  {
    name: "a mark inside a block",
    text: "a: |\n  b: x # kpt-set: ${team}\n",
    value: { a: "b: x # kpt-set: ${team}\n" },
  },
  { name: "a comment", text: "a: x\n# b: x # kpt-set: ${team}", value: { a: "x" } },
  { name: "CRLF", text: "a: x # kpt-set: ${team}\r\nb: 1\r\n", value: { a: "web", b: 1 } },
])("$name", ({ text, value }) => {
  expect(read(text).objects.map(({ object }) => object)).toEqual([value]);
});

test("positions stay those of the file", () => {
  const [source] = read(
    "a: # kpt-set: ${ranges}\n- x\n- y\n- z\nb:\n  c: x # kpt-set: ${team}\n  d: 1\n",
  ).objects;
  expect(source?.origin(["b", "d"])).toEqual({ file: "a.yaml", line: 7, column: 3 });
  expect(source?.origin(["a", 1]).line).toBe(1);
});
