import { expect, test } from "vitest";
import { replyError } from "./errors.ts";
import { parseOrigin } from "./transport.ts";

test("an endpoint is an origin, and plain HTTP is for loopback", () => {
  expect(parseOrigin("https://compute.example.com/")).toBe("https://compute.example.com");
  expect(parseOrigin("http://127.0.0.1:8080")).toBe("http://127.0.0.1:8080");
  for (const text of [
    "http://example.com",
    "https://example.com/compute/v1",
    "https://user@example.com",
    "example.com",
  ])
    expect(() => parseOrigin(text)).toThrow("--compute-endpoint");
});

test("only the API's own 404 says that a rule is gone", () => {
  expect(replyError(404, { error: { message: "not found" } }).failure).toBe("not-found");
  expect(replyError(404, undefined).failure).toBe("other");
});
