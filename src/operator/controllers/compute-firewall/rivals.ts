import { identityOf } from "../../../core/identity.ts";
import { sameValue, stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import type { CacheChange, Informer } from "../../informer.ts";
import { LEASES, leaseNameOf } from "../../leases.ts";

const NAME = leaseNameOf("compute-firewall");

/**
 * The releases in other namespaces, of which the one with the oldest held Lease works. Two would undo each
 * other's writes, and one that may not manage a project would let go of objects whose rules the other must delete.
 */
export class Rivals {
  readonly #context: LeaderContext;
  readonly #onChange: () => void;
  readonly #leases: Informer;
  /** For each held Lease, by key, the timer of its lapse. As in the election, only our own clock counts. */
  readonly #held = new Map<string, NodeJS.Timeout>();
  #senior: string | undefined;

  /** `onChange` hears when the release to give way to changes, and nothing of renewals. */
  constructor(context: LeaderContext, onChange: () => void) {
    this.#context = context;
    this.#onChange = onChange;
    this.#leases = context.watch({
      ...LEASES,
      fieldSelector: `metadata.name=${NAME}`,
      onChange: (change) => this.#observe(change),
    });
    context.signal.addEventListener("abort", () => this.#held.forEach((timer) => clearTimeout(timer)));
  }

  /** Why the controller must stand still. */
  get problem(): string | undefined {
    return this.#senior && `an older release holds the Lease ${this.#senior}; uninstall one of the two`;
  }

  #observe({ key, now }: CacheChange): void {
    clearTimeout(this.#held.get(key));
    this.#held.delete(key);
    if (now && key !== this.#ownKey && stringAt(now, "spec", "holderIdentity")) {
      const durationMs = Number(valueAt(now, "spec", "leaseDurationSeconds") ?? 15) * 1000;
      const timer = setTimeout(() => void this.#confirmLapse(key, now, timer), durationMs);
      this.#held.set(key, timer);
    }
    this.#review();
  }

  /** The silence may be that of our own watch, so the server is asked. */
  async #confirmLapse(key: string, lease: ValueMap, timer: NodeJS.Timeout): Promise<void> {
    const { kube, signal } = this.#context;
    const hasLapsed = await kube.get({ ...LEASES, namespace: identityOf(lease).namespace, name: NAME }).then(
      (fresh) => !fresh || sameValue(fresh.spec, lease.spec),
      () => false,
    );
    if (signal.aborted || this.#held.get(key) !== timer) return;
    if (hasLapsed) this.#held.delete(key);
    else timer.refresh();
    this.#review();
  }

  #review(): void {
    const byAge = (a: string, b: string): number => (this.#rank(a) < this.#rank(b) ? -1 : 1);
    const [oldest] = [this.#ownKey, ...this.#held.keys()].toSorted(byAge);
    const senior = oldest === this.#ownKey ? undefined : oldest;
    if (senior === this.#senior) return;
    this.#senior = senior;
    this.#onChange();
  }

  /** The key settles a tie, the same way for every release. Ours comes last while it is missing. */
  #rank(key: string): string {
    return `${stringAt(this.#leases.get(key), "metadata", "creationTimestamp") ?? "never"} ${key}`;
  }

  get #ownKey(): string {
    return `${this.#context.namespace}/${NAME}`;
  }
}
