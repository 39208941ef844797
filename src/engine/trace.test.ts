import { expect, test } from "vitest";
import { Trace } from "./trace.ts";

const checkout = (cwd, standing) => ({
  cwd,
  env: {},
  files: { root: cwd },
  secrecy: { standingOf: () => standing },
});

test("a rendering is shared only with a checkout where the same files are secret", () => {
  const trace = new Trace(checkout("/head", "secret"));
  expect(trace.isSecret("/head/local.txt")).toBe(true);
  expect(trace.repeatIn(checkout("/base", "secret"))).toBeDefined();
  expect(trace.repeatIn(checkout("/base", "open"))).toBeUndefined();
});
