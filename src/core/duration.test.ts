import { expect, test } from "vitest";
import { parseDuration } from "./duration.ts";

test.for([
  ["1h30m", 5_400_000],
  ["1.5h", 5_400_000],
  [".5s", 500],
  ["-2ms", -2],
  ["0", 0],
  ["10", undefined],
  ["1d", undefined],
  ["", undefined],
  ["1h ", undefined],
  ["h", undefined],
  ["3000000h", undefined],
])("%j is %s milliseconds", ([text, expected]) => {
  expect(parseDuration(text)).toBe(expected);
});
