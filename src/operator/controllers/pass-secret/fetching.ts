import { Counter, Gauge } from "prom-client";
import { hasStatus, KubeError } from "../../../adapters/kube/errors.ts";
import { StoreError } from "../../../adapters/pass-store/remote.ts";
import type { PassStore, Update } from "../../../adapters/pass-store/store.ts";
import type { LeaderContext } from "../../controller.ts";
import type { PassOutcome } from "../../queue.ts";
import { readAcceptedCommit } from "./accepted-commit.ts";
import type { PassSecretConfig } from "./config.ts";

/** A long interval should not be the time that it takes to get over a short outage. */
const AFTER_FAILURE_MS = 15_000;

interface Fetching {
  /** Undefined until the first fetch has ended. */
  latest(): Update | undefined;
  /** Fetches now. Calls during a fetch add up to one more. */
  refresh(): void;
}

/** Keeps the store up to date. `onChange` hears of each new commit, and of each problem that comes or goes. */
export function startFetching(
  store: PassStore,
  config: PassSecretConfig,
  context: LeaderContext,
  onChange: () => void,
): Fetching {
  const { kube, log, namespace } = context;
  const { fetches, lastFetch } = metricsOf(store, context);
  const queue = context.queue("store", { workers: 1, reconcile });
  let latest: Update | undefined;

  async function fetch(): Promise<Update> {
    try {
      const accepted = await readAcceptedCommit(kube, namespace, config.remote);
      const update = await store.update(accepted.commit, accepted.history);
      // Before any Secret rests on it.
      if (update.snapshot) await accepted.replace(update.snapshot);
      return update;
    } catch (error) {
      if (context.signal.aborted || (error instanceof KubeError && !hasStatus(error, 403))) throw error;
      const message = "the operator cannot keep its copy of the store; its log has the details";
      return {
        snapshot: latest?.snapshot,
        problem: new StoreError("StoreFailed", message, (error as Error).message),
      };
    }
  }

  function announce({ snapshot, problem }: Update, before: Update | undefined): void {
    const isNewCommit = snapshot?.commit !== before?.snapshot?.commit;
    if (snapshot && isNewCommit) log.info({ commit: snapshot.commit }, "using a commit of the store");
    if (isNewCommit || problem?.message !== before?.problem?.message) onChange();
  }

  async function reconcile(): Promise<PassOutcome> {
    const before = latest;
    const { problem } = (latest = await fetch());
    announce(latest, before);
    fetches.inc({ result: problem?.reason ?? "Fetched" });
    if (!problem) {
      lastFetch.setToCurrentTime();
      return { result: "done", afterMs: before ? config.intervalMs : config.initialDelayMs };
    }
    log.warn({ reason: problem.reason, detail: problem.detail }, problem.message);
    return { result: "stalled", afterMs: Math.min(config.intervalMs, AFTER_FAILURE_MS) };
  }

  queue.add("store");
  return { latest: () => latest, refresh: () => queue.add("store") };
}

function metricsOf(store: PassStore, { metrics }: LeaderContext): { fetches: Counter; lastFetch: Gauge } {
  const registers = [metrics];
  new Counter({
    name: "fleetward_pass_decryptions_total",
    help: "Entries that were decrypted.",
    registers,
    collect() {
      this.reset();
      this.inc(store.decryptions);
    },
  });
  return {
    fetches: new Counter({
      name: "fleetward_pass_fetches_total",
      help: "Fetches of the store: Fetched, or the reason for the failure.",
      labelNames: ["result"],
      registers,
    }),
    lastFetch: new Gauge({
      name: "fleetward_pass_last_fetch_timestamp_seconds",
      help: "When the store was last known to be current.",
      registers,
    }),
  };
}
