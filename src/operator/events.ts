import { randomBytes } from "node:crypto";
import type { KubeClient } from "../adapters/kube/client.ts";
import { hasStatus } from "../adapters/kube/errors.ts";
import { identityOf, uidOf } from "../core/identity.ts";
import { definedFields, stringAt, type ValueMap } from "../core/value.ts";
import type { Logger } from "./log.ts";

export interface ObjectEvent {
  readonly type: "Normal" | "Warning";
  readonly reason: string;
  /** Anyone who can read the namespace's Events reads this: it never holds a secret value. */
  readonly message: string;
}

interface Series extends ObjectEvent {
  /** Of the Event object. */
  readonly name: string;
  readonly about: ValueMap;
  readonly first: number;
  count: number;
  last: number;
  queuedAt: number;
}

interface History {
  /** The object's latest event. */
  series?: Series;
  /** How many more writes it may cause. */
  allowance: number;
  at: number;
}

/** Each object may cause a burst of writes, and then one for each period, as with client-go. */
const BURST = 25;
const PERIOD_MS = 300_000;
const BACKLOG = 1000;
const REMEMBERED_OBJECTS = 10_000;
const MESSAGE_LENGTH = 1024;

/** Writes Events one at a time, so that they never crowd out real work. */
export class EventRecorder {
  readonly #kube: KubeClient;
  readonly #component: string;
  readonly #log: Logger;
  /** By uid, the least recently used first. */
  readonly #histories = new Map<string, History>();
  readonly #backlog = new Set<Series>();
  #sending: Promise<void> | undefined;

  constructor(kube: KubeClient, component: string, log: Logger) {
    this.#kube = kube;
    this.#component = component;
    this.#log = log;
  }

  record(object: ValueMap, event: ObjectEvent, now = Date.now()): void {
    const history = this.#historyOf(object, now);
    const earlier = history.series;
    const isRepeat = earlier?.reason === event.reason && earlier.message === event.message;
    const series = isRepeat ? earlier : newSeries(object, event, now);
    history.series = series;
    series.count++;
    series.last = now;
    if (now - series.queuedAt < PERIOD_MS || history.allowance < 1 || this.#backlog.size >= BACKLOG) return;
    history.allowance--;
    series.queuedAt = now;
    this.#backlog.add(series);
    this.#sending ??= this.#sendBacklog();
  }

  /** Resolves when nothing is left to send. */
  async flush(): Promise<void> {
    await this.#sending;
  }

  #historyOf(object: ValueMap, now: number): History {
    const uid = uidOf(object) ?? "";
    const history = this.#histories.get(uid) ?? { allowance: BURST, at: now };
    history.allowance = Math.min(BURST, history.allowance + Math.max(0, now - history.at) / PERIOD_MS);
    history.at = now;
    this.#histories.delete(uid);
    this.#histories.set(uid, history);
    const [oldest = ""] = this.#histories.keys();
    if (this.#histories.size > REMEMBERED_OBJECTS) this.#histories.delete(oldest);
    return history;
  }

  async #sendBacklog(): Promise<void> {
    for (const series of this.#backlog) {
      this.#backlog.delete(series);
      await this.#send(series).catch((error: unknown) => this.#log.debug({ error }, "an Event was lost"));
    }
    this.#sending = undefined;
  }

  async #send({ name, about, type, reason, message, count, first, last }: Series): Promise<void> {
    const namespace = stringAt(about, "namespace") ?? "default";
    const events = { apiVersion: "v1", plural: "events", namespace };
    const progress = { count, lastTimestamp: new Date(last).toISOString() };
    const wasRaised =
      count > 1 && (await this.#kube.patch({ ...events, name }, progress).catch(unlessExpired));
    if (wasRaised) return;
    await this.#kube.create(events, {
      apiVersion: "v1",
      kind: "Event",
      metadata: { name },
      involvedObject: about,
      type,
      reason,
      message: message.slice(0, MESSAGE_LENGTH),
      source: { component: this.#component },
      reportingComponent: this.#component,
      firstTimestamp: new Date(first).toISOString(),
      ...progress,
    });
  }
}

/** The server forgets Events after an hour. */
function unlessExpired(error: unknown): void {
  if (!hasStatus(error, 404)) throw error;
}

function newSeries(object: ValueMap, event: ObjectEvent, now: number): Series {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  const uid = uidOf(object);
  return {
    ...event,
    name: `${name.slice(0, 200).replace(/[.-]+$/, "")}.${randomBytes(8).toString("hex")}`,
    about: definedFields({ apiVersion, kind, namespace: namespace || undefined, name, uid }),
    count: 0,
    first: now,
    last: now,
    queuedAt: -Infinity,
  };
}
