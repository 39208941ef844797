import type { IncomingHttpHeaders } from "node:http";
import type { Registry } from "prom-client";
import type { KubeClient } from "../adapters/kube/client.ts";
import type { ValueMap } from "../core/value.ts";
import type { Condition } from "./conditions.ts";
import type { ObjectEvent } from "./events.ts";
import type { Informer, InformerOptions } from "./informer.ts";
import type { Logger } from "./log.ts";
import type { Queue, QueueOptions } from "./queue.ts";

/** Its module is loaded for `--help` and `crds` too, so `prepare` imports whatever is heavy. */
export interface Controller {
  readonly settings: readonly ControllerFlag[];
  /** Made with `defineCrd`. */
  readonly crds: () => readonly ValueMap[];
  /** Runs once on every replica, before the election. It checks the settings: a thrown error exits 2. */
  prepare(settings: FlagValues, surroundings: Surroundings): Promise<ControllerService | Task>;
}

/** A flag of `fleetward operator`, with the variable that sets it too. The flag wins. */
export interface ControllerFlag {
  /** As in help: `--git-url <URL>`, or `--strict-tenancy` for a switch. */
  readonly flag: string;
  readonly description: string;
  /** An empty variable counts as unset. For a switch it holds `true` or `false`. */
  readonly variable?: string;
  readonly default?: string;
  readonly choices?: readonly string[];
}

/** Values by the flag's name in camel case (`gitUrl`). A switch is `"true"` or undefined. */
export type FlagValues = Readonly<Record<string, string | undefined>>;

export interface Surroundings {
  /** The operator's own. */
  readonly namespace: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly log: Logger;
}

export interface ControllerService {
  /**
   * Called each time this replica becomes the leader, so all state belongs inside it. It sets up
   * informers and queues, and returns. The queues run once every informer has its first list.
   */
  start(context: LeaderContext): void | Promise<void>;
}

/** What settings such as a dry run ask for: one job and an exit code, with no election or listener. */
export interface Task {
  run(kube: KubeClient, print: (text: string) => void): Promise<0 | 1>;
}

/** What a controller works with for one term as the leader. */
export interface LeaderContext extends Surroundings {
  /** Refuses every call once the term is over. */
  readonly kube: KubeClient;
  /** Aborted when the term is over. Pass it to all other I/O, and end timers and threads on it. */
  readonly signal: AbortSignal;
  /** Pass `registers: [metrics]` to prom-client. It is served for this term only. */
  readonly metrics: Registry;
  /** Throws when the Lease may have passed on. Call it right before a write that is not through `kube`. */
  assertLeading(): void;
  watch(options: InformerOptions): Informer;
  /** `name` labels its logs and metrics. Periodic work is a queue with one key, that answers `afterMs`. */
  queue(name: string, options: QueueOptions): Queue;
  /**
   * Replaces the status of one of the informer's objects, unless it is the same already. It adds
   * `observedGeneration` and transition times. An object that is gone is no error.
   */
  writeStatus(informer: Informer, object: ValueMap, status: Status): Promise<void>;
  /** Records a Kubernetes Event in the background, with repeats folded. It never throws. */
  event(object: ValueMap, event: ObjectEvent): void;
  /** Answers `POST /webhooks/CONTROLLER`. Other replicas pass such requests on to the leader. */
  onWebhook(handler: (request: WebhookRequest) => Reply | Promise<Reply>): void;
  /** Adds to `/readyz`. The check gives the reason for not being ready, or undefined. */
  readiness(check: () => string | undefined): void;
}

export interface Status {
  readonly conditions: readonly Condition[];
  /** The other fields of `status`. Each must be in the CRD's schema. */
  readonly fields?: ValueMap;
  /** For an object whose status another operator may write: unless it is still at this version, a 409 is thrown. */
  readonly resourceVersion?: string;
}

/** Not yet authenticated. */
export interface WebhookRequest {
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly text: string;
}
