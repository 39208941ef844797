import { setMaxListeners } from "node:events";
import { Registry } from "prom-client";
import { KubeClient } from "../adapters/kube/client.ts";
import type { Request } from "../adapters/kube/transport.ts";
import type { ValueMap } from "../core/value.ts";
import type { ControllerService, LeaderContext, Reply, Surroundings, WebhookRequest } from "./controller.ts";
import { EventRecorder } from "./events.ts";
import { Informer, type InformerOptions } from "./informer.ts";
import type { Metrics } from "./metrics.ts";
import { Queue, type QueueOptions } from "./queue.ts";
import { writeStatus } from "./status.ts";

export interface TermParts {
  readonly controller: string;
  readonly surroundings: Surroundings;
  readonly metrics: Metrics;
  readonly connection: KubeClient["connection"];
  readonly timeoutMs: number | undefined;
  readonly isLeading: () => boolean;
}

/** A client that asks before each call whether it may still make one. */
class GuardedClient extends KubeClient {
  readonly #guard: (request: Request) => void;

  constructor({ connection, timeoutMs }: TermParts, guard: (request: Request) => void) {
    super(connection, { timeoutMs });
    this.#guard = guard;
  }

  override async request(request: Request): Promise<ValueMap> {
    this.#guard(request);
    return super.request(request);
  }
}

/** One controller's time as the leader: everything that it starts, and the end of all of it. */
export class Term {
  /** The controller's own metrics. */
  readonly registry = new Registry();
  webhook: ((request: WebhookRequest) => Reply | Promise<Reply>) | undefined;
  readonly #parts: TermParts;
  readonly #over = new AbortController();
  readonly #kube: KubeClient;
  readonly #events: EventRecorder;
  readonly #informers: Informer[] = [];
  readonly #queues = new Map<string, Queue>();
  readonly #checks: (() => string | undefined)[] = [];
  #hasStarted = false;

  constructor(parts: TermParts) {
    const { controller, metrics, surroundings } = parts;
    this.#parts = parts;
    this.#kube = new GuardedClient(parts, ({ method }) => {
      this.#assertLeading();
      if (method !== "GET") metrics.writes.inc({ controller, method });
    });
    this.#events = new EventRecorder(this.#kube, `fleetward-${controller}`, surroundings.log);
    setMaxListeners(0, this.#over.signal);
  }

  async start(service: ControllerService): Promise<void> {
    await service.start(this.#context());
    this.#hasStarted = true;
    this.#startQueuesIfSynced();
  }

  /** Why the controller is not ready. */
  problems(): string[] {
    if (!this.#hasStarted) return ["starting"];
    const checked = [
      ...this.#informers.map(({ problem }) => problem),
      ...this.#checks.map((check) => check()),
    ];
    return checked.filter((problem) => problem !== undefined);
  }

  measureQueues(): void {
    const { controller, metrics } = this.#parts;
    for (const [queue, { depth }] of this.#queues) metrics.queueDepth.set({ controller, queue }, depth);
  }

  /** Starts no further pass. Resolves when those under way have ended, and their Events are written. */
  async drain(): Promise<void> {
    await Promise.all([...this.#queues.values()].map((queue) => queue.stop()));
    await this.#events.flush();
  }

  /** Cuts off whatever is still running. */
  abort(): void {
    void this.drain();
    this.#over.abort(new Error("this replica no longer leads"));
    this.#kube.close();
    this.measureQueues();
  }

  #assertLeading(): void {
    if (!this.#parts.isLeading()) this.abort();
    this.#over.signal.throwIfAborted();
  }

  #context(): LeaderContext {
    return {
      ...this.#parts.surroundings,
      kube: this.#kube,
      signal: this.#over.signal,
      metrics: this.registry,
      assertLeading: () => this.#assertLeading(),
      watch: (options) => this.#watch(options),
      queue: (name, options) => this.#queue(name, options),
      writeStatus: (informer, object, status) => writeStatus(this.#kube, informer, object, status),
      event: (object, event) => this.#events.record(object, event),
      onWebhook: (handler) => void (this.webhook = handler),
      readiness: (check) => void this.#checks.push(check),
    };
  }

  #watch(options: InformerOptions): Informer {
    const { controller, metrics, surroundings } = this.#parts;
    const informer = new Informer(options, {
      kube: this.#kube,
      log: surroundings.log,
      onList: () => this.#startQueuesIfSynced(),
      onFailure: () => metrics.watchFailures.inc({ controller, resource: options.plural }),
    });
    this.#informers.push(informer);
    void informer.run(this.#over.signal);
    return informer;
  }

  #queue(name: string, options: QueueOptions): Queue {
    const { controller, metrics, surroundings } = this.#parts;
    const labels = { controller, queue: name };
    const queue = new Queue(options, {
      finished(key, result, seconds) {
        metrics.passes.inc({ ...labels, result });
        metrics.passSeconds.observe(labels, seconds);
        surroundings.log.debug({ queue: name, key, result }, "reconciled");
      },
      threw: (key, error) => {
        if (!this.#over.signal.aborted) surroundings.log.error({ queue: name, key, error }, "a pass failed");
      },
    });
    this.#queues.set(name, queue);
    this.#startQueuesIfSynced();
    return queue;
  }

  /** A pass over half-filled caches would take what is not listed yet for missing. */
  #startQueuesIfSynced(): void {
    const mayStart = this.#hasStarted && !this.#over.signal.aborted;
    if (!mayStart || !this.#informers.every(({ isSynced }) => isSynced)) return;
    for (const queue of this.#queues.values()) queue.start();
  }
}
