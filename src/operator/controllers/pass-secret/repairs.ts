const MOST_REPAIRS = 10;
const WINDOW_MS = 30_000;

/**
 * Notices a Secret that is undone as fast as it is written. Kubernetes does that itself, to the token
 * of a service account that does not exist, and each repair would set off the next.
 */
export class Repairs {
  readonly #recent = new Map<string, { readonly wanted: string; readonly times: readonly number[] }>();

  /** `wanted` changes with whatever calls for a new write, which is then no repair. */
  count(key: string, wanted: string): void {
    this.#recent.set(key, { wanted, times: [...this.#times(key, wanted), Date.now()] });
  }

  isTooMany(key: string, wanted: string): boolean {
    return this.#times(key, wanted).length >= MOST_REPAIRS;
  }

  forget(key: string): void {
    this.#recent.delete(key);
  }

  #times(key: string, wanted: string): number[] {
    const recent = this.#recent.get(key);
    return recent?.wanted === wanted ? recent.times.filter((time) => Date.now() - time < WINDOW_MS) : [];
  }
}
