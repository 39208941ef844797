import { expect, test } from "vitest";
import { derivedOrigin } from "./derived-origin.ts";

/** Answers `source:path`, where the sources are numbered from the original, 0. */
function trace(result, sources, path) {
  const named = sources.map((object, i) => ({ object, origin: (at) => ({ file: `${i}:${at.join(".")}` }) }));
  return derivedOrigin(result, () => named)(path).file;
}

const [http, https] = [80, 443].map((port) => ({ port, protocol: "TCP" }));
const named = (name) => ({ kind: "Role", metadata: { name } });

test.for([
  {
    name: "an untouched field",
    result: { a: 1, b: 2 },
    sources: [{ a: 1 }, { b: 2 }],
    path: ["a"],
    want: "0:a",
  },
  {
    name: "the last writer",
    result: { a: 3 },
    sources: [{ a: 1 }, { a: 3 }, { a: 3 }, {}],
    path: ["a"],
    want: "2:a",
  },
  {
    name: "a number made a string",
    result: { a: "2" },
    sources: [{ a: "1" }, { a: 2 }],
    path: ["a"],
    want: "1:a",
  },
  {
    name: "a repeated name",
    result: named("a"),
    sources: [named("a"), named("a")],
    path: ["metadata", "name"],
    want: "0:metadata.name",
  },
  {
    name: "a repeated kind",
    result: named("a"),
    sources: [named("a"), named("a")],
    path: ["kind"],
    want: "0:kind",
  },
  {
    name: "a new name",
    result: named("b"),
    sources: [named("a"), named("b")],
    path: ["metadata", "name"],
    want: "1:metadata.name",
  },
  {
    name: "a map made of both",
    result: { m: { a: 1, b: 2 } },
    sources: [{ m: { a: 1 } }, { m: { b: 2 } }],
    path: ["m"],
    want: "0:m",
  },
  { name: "a missing field", result: { m: {} }, sources: [{}, { m: {} }], path: ["m", "x"], want: "1:m" },
  { name: "an item that moved", result: ["b", "a"], sources: [["a"], ["b"]], path: [1], want: "0:0" },
  {
    name: "a field of a merged item",
    result: [{ name: "b", x: 1, y: 2 }],
    sources: [
      [
        { name: "a", x: 1 },
        { name: "b", x: 1 },
      ],
      [{ name: "b", y: 2 }],
    ],
    path: [0, "x"],
    want: "0:1.x",
  },
  {
    name: "an item with a look-alike",
    result: [https, http],
    sources: [[http], [https]],
    path: [1, "protocol"],
    want: "0:0.protocol",
  },
])("traces $name", ({ result, sources, path, want }) => {
  expect(trace(result, sources, path)).toBe(want);
});

test("reads no source until a position is asked for", () => {
  const origin = derivedOrigin({}, () => {
    throw new Error("asked");
  });
  expect(() => origin([])).toThrow("asked");
});
