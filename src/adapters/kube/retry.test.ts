import { expect, test } from "vitest";
import { backoffDelay, retryAfterMs } from "../backoff.ts";
import { ApiError, ConnectionError } from "./errors.ts";
import { retryDelay } from "./retry.ts";

test.for([
  { name: "throttling", error: new ApiError(429, {}), retried: [true, true] },
  { name: "a refused connection", error: new ConnectionError("", "ECONNREFUSED"), retried: [true, true] },
  { name: "a reset", error: new ConnectionError("", "ECONNRESET"), retried: [true, false] },
  { name: "a gateway's 503", error: new ApiError(503, undefined), retried: [true, false] },
  { name: "a mistyped field", error: new ApiError(500, { message: "typed patch" }), retried: [false, false] },
  { name: "a bad certificate", error: new ConnectionError("", "CERT_HAS_EXPIRED"), retried: [false, false] },
  { name: "a wait of an hour", error: new ApiError(429, {}, 3_600_000), retried: [false, false] },
])("$name: repeatable and other requests are retried: $retried", ({ error, retried }) => {
  expect([true, false].map((isRepeatable) => retryDelay(error, 1, isRepeatable) !== undefined)).toEqual(
    retried,
  );
  expect(retryDelay(error, 10, true)).toBeUndefined();
});

test("Retry-After is the least wait", () => {
  const headers = ["3", "Thu, 01 Jan 1970 00:00:05 GMT", "soon"];
  expect(headers.map((header) => retryAfterMs(header, 0))).toEqual([3000, 5000, undefined]);
  expect(retryDelay(new ApiError(429, {}, 3000), 1, false)).toBeGreaterThan(3000);
});

test("waits double up to their limit, and half of each is random", () => {
  const waits = (random) =>
    [1, 2, 5000].map((n) => backoffDelay(n, { firstMs: 100, maxMs: 1000 }, () => random));
  expect([waits(0), waits(1)]).toEqual([
    [50, 100, 500],
    [100, 200, 1000],
  ]);
});
