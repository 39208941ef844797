import { Counter } from "prom-client";
import { ComputeError } from "../../../adapters/gcp/errors.ts";
import { intervalMs } from "../../../apis/compute-firewall/manage/annotations.ts";
import { differencesFrom } from "../../../apis/compute-firewall/manage/decide.ts";
import { isDeleted, qualifiedNameOf } from "../../../core/identity.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import type { PassOutcome, Queue } from "../../queue.ts";
import { claimOf, isSettled, planFor, type FirewallServices } from "./services.ts";

/** Checks all of a project's rules with one paged list, as often as its most eager object asks. */
export class DriftCheck {
  readonly #services: FirewallServices;
  readonly #queue: Queue;
  readonly #recheck: (key: string) => void;
  readonly #drifts: Counter;
  /** The projects that have a check coming, each with its interval. */
  readonly #intervals = new Map<string, number>();
  readonly #failingSince = new Map<string, number>();

  /** `recheck` has one object's rule read, and repaired if need be. */
  constructor(services: FirewallServices, recheck: (key: string) => void) {
    this.#services = services;
    this.#recheck = recheck;
    this.#drifts = new Counter({
      name: "fleetward_firewall_drifts_total",
      help: "Rules that a drift check found changed or missing.",
      registers: [services.context.metrics],
    });
    this.#queue = services.context.queue("drift", {
      workers: 4,
      reconcile: (project) => this.#check(project),
    });
  }

  /** Makes sure that an object's project is checked often enough for it. */
  cover(object: ValueMap, project: string): void {
    const interval = intervalMs(object);
    if (interval === 0 || interval >= (this.#intervals.get(project) ?? Infinity)) return;
    this.#intervals.set(project, interval);
    this.#queue.add(project);
  }

  async #check(project: string): Promise<PassOutcome> {
    const services = this.#services;
    const objects = services.firewalls
      .values()
      .filter(
        (object) =>
          intervalMs(object) > 0 && !isDeleted(object) && claimOf(services, object).project === project,
      );
    const settled = objects.flatMap((object) => {
      const plan = planFor(services, object);
      return "rule" in plan && isSettled(object, plan) ? { object, plan } : [];
    });
    // Objects that are not settled have retries of their own, and call `cover` when they succeed.
    if (settled.length === 0) {
      this.#intervals.delete(project);
      return { result: "done" };
    }
    const interval = settled.reduce((least, { object }) => Math.min(least, intervalMs(object)), Infinity);
    this.#intervals.set(project, interval);
    const live = await this.#list(project, interval);
    for (const { object, plan } of settled) {
      const resource = live?.get(plan.target.name);
      if (resource && differencesFrom(plan, resource).length === 0) continue;
      if (live) this.#drifts.inc();
      this.#recheck(qualifiedNameOf(object));
    }
    return { result: "done", afterMs: interval * (0.5 + Math.random()) };
  }

  /**
   * The live rules by name. A failure is thrown, to be retried, until it has lasted a whole interval. The
   * answer is then undefined: no object may stay Ready on a rule that nobody can see.
   */
  async #list(project: string, interval: number): Promise<Map<unknown, ValueMap> | undefined> {
    const since = this.#failingSince.get(project) ?? Date.now();
    this.#failingSince.delete(project);
    try {
      return new Map((await this.#services.api.list(project)).map((rule) => [stringAt(rule, "name"), rule]));
    } catch (error) {
      if (error instanceof ComputeError && Date.now() - since >= interval) return undefined;
      this.#failingSince.set(project, since);
      throw error;
    }
  }
}
