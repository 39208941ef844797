// The smallest controller that uses all of the runtime: it copies an Echo's text into a ConfigMap.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Counter } from "prom-client";
import * as z from "zod/mini";
import { STATUS_FIELDS } from "../../src/operator/conditions.ts";
import type { LeaderContext, Controller } from "../../src/operator/controller.ts";
import { defineCrd } from "../../src/operator/crd.ts";

export const ECHOES = { apiVersion: "example.com/v1", plural: "echoes" };

export const ECHO_CRD = defineCrd({
  group: "example.com",
  version: "v1",
  kind: "Echo",
  plural: "echoes",
  scope: "Namespaced",
  columns: [{ name: "Text", type: "string", jsonPath: ".spec.text" }],
  schema: z.object({
    spec: z.strictObject({
      text: z.string(),
      /** A file that must exist before the pass goes on. */
      waitsFor: z._default(z.string(), ""),
      port: z.optional(z.union([z.int(), z.string()])),
      labels: z.optional(z.record(z.string(), z.string())),
      anything: z.optional(z.unknown()),
    }),
    status: z.optional(z.object({ ...STATUS_FIELDS, by: z.optional(z.string()) })),
  }),
});

export const echo: Controller = {
  settings: [
    { flag: "--replica <NAME>", description: "signs each write", variable: "ECHO_REPLICA", default: "only" },
    { flag: "--count", description: "print the number of Echoes, and exit", variable: "ECHO_COUNT" },
  ],
  crds: () => [ECHO_CRD],
  async prepare({ replica, count }) {
    if (!count) return { start: (context) => start(context, replica) };
    return {
      async run(kube, print) {
        print(`${(await kube.list(ECHOES)).items.length} echoes\n`);
        return 1;
      },
    };
  },
};

const failure = (message) => Object.assign(new Error(message), { config: { token: "MARKER" } });

function start(context: LeaderContext, by) {
  if (by === "broken") throw new Error("this replica cannot start");
  if (by === "careless") void Promise.reject(failure("nobody caught this"));
  const { kube, log, namespace } = context;
  const hooks = new Counter({ name: "echo_webhooks_total", help: "Webhooks.", registers: [context.metrics] });
  const queue = context.queue("echoes", { workers: 4, reconcile });
  const onChange = ({ key }) => queue.add(key);
  const echoes = context.watch({ ...ECHOES, namespace, ignoresStatus: true, onChange });
  if (by === "waiting") context.watch({ apiVersion: "example.com/v1", plural: "absences" });
  context.onWebhook(({ headers, body }) => {
    hooks.inc();
    return { status: 202, text: `${by} got ${body.toString()} signed ${String(headers["x-signature"])}` };
  });

  async function reconcile(key) {
    const object = echoes.get(key);
    if (!object) return { result: "done" };
    const { metadata, spec } = object;
    log.info({ key }, "began");
    // Deaf to the signal on purpose: the runtime must stop the write that follows.
    while (spec.waitsFor && !existsSync(spec.waitsFor)) await sleep(20);
    if (spec.text === "throw") throw failure("asked to throw");
    const address = { apiVersion: "v1", plural: "configmaps", namespace, name: metadata.name };
    const data = { text: spec.text, by };
    if ((await kube.get(address))?.data.text !== spec.text)
      await kube.apply(address, {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: metadata.name },
        data,
      });
    const conditions = [{ type: "Ready", status: "True", reason: "Echoed", message: "" }];
    await context.writeStatus(echoes, object, { conditions, fields: { by } });
    context.event(object, { type: "Normal", reason: "Echoed", message: "the text is copied" });
    return { result: "done", afterMs: spec.waitsFor ? undefined : 200 };
  }
}
