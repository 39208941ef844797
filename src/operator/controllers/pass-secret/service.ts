import { Gauge } from "prom-client";
import { readyCondition } from "../../../core/identity.ts";
import { stringAt } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import { Caches } from "./caches.ts";
import type { PassSecretConfig } from "./config.ts";
import { startFetching } from "./fetching.ts";
import { openStore } from "./open-store.ts";
import { Reconciler } from "./reconciler.ts";
import { answerWebhook } from "./webhook.ts";

/** Wires the parts together for one term as the leader. */
export function startPassSecret(config: PassSecretConfig, context: LeaderContext): void {
  const queue = context.queue("passsecrets", {
    workers: config.workers,
    reconcile: (key) => reconciler.reconcile(key),
  });
  const enqueue = (keys: readonly string[]): void => keys.forEach((key) => queue.add(key));
  const caches = new Caches(context, enqueue);
  const store = openStore(config, context.env, context.signal);
  const fetching = startFetching(store, config, context, () => enqueue(caches.passSecrets.keys()));
  const reconciler: Reconciler = new Reconciler({
    context,
    config,
    caches,
    store,
    latest: () => fetching.latest(),
  });
  context.onWebhook((request) => answerWebhook(request, config.webhookSecret(), () => fetching.refresh()));
  new Gauge({
    name: "fleetward_pass_secrets",
    help: "PassSecrets, by the reason of their Ready condition.",
    labelNames: ["reason"],
    registers: [context.metrics],
    collect() {
      this.reset();
      for (const key of caches.passSecrets.keys()) {
        const object = reconciler.leaves(key) ? undefined : caches.passSecrets.get(key);
        if (object) this.inc({ reason: stringAt(readyCondition(object), "reason") ?? "Pending" });
      }
    },
  });
}
