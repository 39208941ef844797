import { expect, test } from "vitest";
import { createLogger } from "./log.ts";

const failure = Object.assign(new Error("it failed", { cause: "MARKER" }), { config: { token: "MARKER" } });

test.for([
  { name: "as `error`", fields: { error: failure }, logged: { error: "it failed" } },
  { name: "under another name", fields: { err: failure }, logged: { err: "it failed" } },
  { name: "alone", fields: failure, logged: { error: "it failed" } },
  { name: "deep inside", fields: { tries: [{ failure }] }, logged: { tries: [{ failure: "it failed" }] } },
  { name: "that is no Error", fields: { error: { token: "MARKER" } }, logged: { error: "unknown error" } },
])("of an error $name, only the message is logged", ({ fields, logged }) => {
  const lines: string[] = [];
  createLogger("info", { write: (line) => lines.push(line) }).warn(fields, "two\nlines");
  expect(JSON.parse(lines.join())).toEqual({
    level: "warn",
    time: expect.any(String),
    message: "two\nlines",
    ...logged,
  });
});
