import { Counter, Gauge, Histogram, Registry } from "prom-client";

/** What the runtime counts for every controller. Labels never name an object, so the series stay few. */
export class Metrics {
  readonly registry = new Registry();
  readonly leader = new Gauge({
    name: "fleetward_leader",
    help: "1 while this replica runs the controller, else 0.",
    labelNames: ["controller"],
    registers: [this.registry],
  });
  readonly passes = new Counter({
    name: "fleetward_reconciles_total",
    help: "Passes over one key, by outcome: done, retry or stalled.",
    labelNames: ["controller", "queue", "result"],
    registers: [this.registry],
  });
  readonly passSeconds = new Histogram({
    name: "fleetward_reconcile_duration_seconds",
    help: "How long one pass takes.",
    labelNames: ["controller", "queue"],
    buckets: [0.001, 0.01, 0.1, 1, 10, 60],
    registers: [this.registry],
  });
  readonly queueDepth = new Gauge({
    name: "fleetward_queue_depth",
    help: "Keys that wait for a worker.",
    labelNames: ["controller", "queue"],
    registers: [this.registry],
  });
  readonly watchFailures = new Counter({
    name: "fleetward_watch_failures_total",
    help: "Lists and watches that failed.",
    labelNames: ["controller", "resource"],
    registers: [this.registry],
  });
  readonly writes = new Counter({
    name: "fleetward_kubernetes_writes_total",
    help: "Writes that a controller sent to the API server, Events included.",
    labelNames: ["controller", "method"],
    registers: [this.registry],
  });
}
