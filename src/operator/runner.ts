import { once } from "node:events";
import type { Registry } from "prom-client";
import { pause } from "../adapters/backoff.ts";
import type { ControllerService, Reply, WebhookRequest } from "./controller.ts";
import type { Election } from "./election.ts";
import { forwardWebhook } from "./forward.ts";
import { Term, type TermParts } from "./term.ts";

/** How long passes under way get to finish at shutdown. With the rest, well within a pod's 30 seconds. */
const DRAIN_MS = 15_000;
/** How long they get to notice that they were cut off. */
const ABORT_MS = 3000;

/** Runs one controller whenever this replica holds its Lease, and stands by when it does not. */
export class Runner {
  readonly name: string;
  readonly #service: ControllerService;
  readonly #election: Election;
  readonly #parts: TermParts;
  #term: Term | undefined;

  constructor(service: ControllerService, election: Election, parts: Omit<TermParts, "isLeading">) {
    this.name = parts.controller;
    this.#service = service;
    this.#election = election;
    this.#parts = { ...parts, isLeading: () => election.isLeading };
  }

  /** Resolves after `stopping`, with the Lease released. Rejects when the controller cannot start. */
  async run(stopping: AbortSignal): Promise<void> {
    try {
      while (await this.#election.acquire(stopping)) await this.#lead(stopping);
    } finally {
      await this.#election.release();
    }
  }

  /** Why it is not ready. A replica that stands by is, or a rolling update could never end. */
  problems(): string[] {
    const problems = [this.#election.problem ?? [], this.#term?.problems() ?? []].flat();
    return problems.map((problem) => `${this.name}: ${problem}`);
  }

  /** Brings the shared gauges up to date, and gives the controller's own metrics. */
  measure(): Registry[] {
    this.#parts.metrics.leader.set({ controller: this.name }, Number(this.#election.isLeading));
    this.#term?.measureQueues();
    return this.#term ? [this.#term.registry] : [];
  }

  async webhook(request: WebhookRequest): Promise<Reply> {
    if (!this.#term) return forwardWebhook(this.#election.leaderOrigin, this.name, request);
    return this.#term.webhook?.(request) ?? { status: 404, text: "this controller has no webhook set up" };
  }

  async #lead(stopping: AbortSignal): Promise<void> {
    const { log } = this.#parts.surroundings;
    log.info("leading");
    const term = (this.#term = new Term(this.#parts));
    const ended = new AbortController();
    const lost = this.#election.hold(ended.signal);
    const stopped = stopping.aborted || once(stopping, "abort", { signal: ended.signal }).catch(() => {});
    try {
      const failed = term.start(this.#service).then(() => lost);
      await Promise.race([failed, lost, stopped]);
      // The Lease is renewed meanwhile, so that no other replica starts on the same objects.
      if (stopping.aborted) await Promise.race([atMost(DRAIN_MS, term.drain()), lost]);
      else log.warn("lost the Lease; standing by");
    } finally {
      this.#term = undefined;
      term.abort();
      await atMost(ABORT_MS, term.drain());
      ended.abort();
      await lost;
    }
  }
}

async function atMost(milliseconds: number, work: Promise<void>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, pause(milliseconds, done.signal)]);
  done.abort();
}
