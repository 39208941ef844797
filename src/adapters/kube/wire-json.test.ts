import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeJson, encodeJson } from "./wire-json.ts";

test("any JSON survives beside a 64-bit integer", () => {
  const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n });
  const survives = fc.property(fc.json(), long, (json, integer) => {
    // JSON.parse is the judge, so the rest must hold no integer that it would round.
    fc.pre(!/(?<![\d.])\d{16}/.test(json));
    const text = `[${json},${integer},${-integer},"\\":${integer}"]`;
    const expected = [JSON.parse(json), integer, -integer, `":${integer}`];
    expect(decodeJson(text)).toEqual(expected);
    expect(decodeJson(encodeJson(expected))).toEqual(expected);
  });
  fc.assert(survives, { seed: 1, numRuns: 200 });
});
