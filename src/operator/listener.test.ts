import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "../core/limits.ts";
import { listen } from "./listener.ts";
import { createLogger } from "./log.ts";

async function serving(webhook) {
  const routes = { problems: () => [], metrics: async () => "", webhook: () => webhook };
  const server = await listen({ host: "127.0.0.1", port: 0 }, routes, createLogger("silent", { write() {} }));
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/webhooks/any`;
  return { url, post: (bytes) => fetch(url, { method: "POST", body: Buffer.alloc(bytes) }) };
}

test("unfinished webhook bodies share one allowance, and give it back when they break off", async () => {
  const { url, post } = await serving(async () => ({ status: 202, text: "" }));
  const unfinished = [];
  const statusNow = async () => (await post(2 ** 20)).status;
  while ((await statusNow()) !== 429) {
    expect(unfinished.length).toBeLessThan(8);
    const upload = request(url, { method: "POST" }).on("error", () => {});
    unfinished.push(upload);
    await new Promise((resolve) => upload.write(Buffer.alloc(LIMITS.webhookBytes), resolve));
  }
  expect(unfinished.length).toBeGreaterThan(1);
  for (const upload of unfinished) upload.destroy();
  await vi.waitFor(async () => expect(await statusNow()).toBe(202), { timeout: 30_000 });
});

test("the sender of a webhook that fails is not told why", async () => {
  const { post } = await serving(() => Promise.reject(new Error("MARKER")));
  const response = await post(1);
  expect([response.status, await response.text()]).toEqual([500, "the request failed; the log says why\n"]);
});
