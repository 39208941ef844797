import { Worker } from "node:worker_threads";
import type { Jobs, KeyMaterial, WorkerAnswer } from "./protocol.ts";

interface Waiter {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** OpenPGP in a thread of its own: a large entry takes most of a second, which would hold up watches and probes. */
export class Keyring {
  readonly #material: KeyMaterial;
  readonly #script: URL;
  readonly #waiting = new Map<number, Waiter>();
  #worker: Worker | undefined;
  #nextId = 0;

  constructor(material: KeyMaterial, script = new URL("gpg-worker.cjs", import.meta.url)) {
    this.#material = material;
    this.#script = script;
  }

  /** Every job throws if the keys cannot be unlocked. A thread that has ended is started again. */
  run<Job extends keyof Jobs>(job: Job, ...args: Parameters<Jobs[Job]>): ReturnType<Jobs[Job]> {
    const id = this.#nextId++;
    const worker = (this.#worker ??= this.#start());
    worker.ref();
    worker.postMessage({ id, job, args });
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject })) as ReturnType<
      Jobs[Job]
    >;
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(this.#script, {
      workerData: this.#material,
      // With NODE_ENV=development the library would print what it fails on.
      env: {},
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    });
    let cause = "it was closed";
    worker.on("message", ({ id, result, error }: WorkerAnswer) => {
      const waiter = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) worker.unref();
      if (error === undefined) waiter?.resolve(result);
      else waiter?.reject(new Error(error));
    });
    worker.on("error", (error: NodeJS.ErrnoException) => (cause = error.code ?? error.name));
    worker.on("exit", () => {
      this.#worker = undefined;
      for (const waiter of this.#waiting.values())
        waiter.reject(new Error(`the OpenPGP thread ended: ${cause}`));
      this.#waiting.clear();
    });
    return worker;
  }
}
