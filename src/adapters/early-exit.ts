import { onExit, signals } from "signal-exit";

const pending = new Set<() => void>();

/**
 * Runs a clean-up if the process ends before the returned function is called. Signals are caught only
 * while one is pending, so that Ctrl-C otherwise stops even a busy process at once. A program with a handler
 * of its own decides for itself whether to exit.
 */
export function onEarlyExit(cleanUp: () => void, options?: { readonly alwaysLast: boolean }): () => void {
  // A hook that returns true, as `child.kill()` does, would cancel the signal.
  const hook = (): void => {
    cleanUp();
  };
  const unhook = firstInLine(() => onExit(hook, options));
  pending.add(unhook);
  return () => {
    if (pending.delete(unhook)) unhook();
  };
}

/** A caught signal waits for the event loop, so long work calls this between its steps, and last. */
export async function noticeSignals(): Promise<void> {
  // The first turn may end before the loop next polls.
  for (let turn = 0; turn < 2 && pending.size > 0; turn++) await new Promise(setImmediate);
}

/**
 * The library ends the process if it finds no handler but its own. The operator's removes itself on its first
 * signal and has a Lease to give up, so the library must look before that one runs.
 */
function firstInLine<T>(listen: () => T): T {
  const earlier = new Set(signals.flatMap((signal) => process.listeners(signal)));
  const result = listen();
  for (const signal of signals) {
    const added = process.listeners(signal).filter((listener) => !earlier.has(listener));
    for (const listener of added) process.prependListener(signal, listener).off(signal, listener);
  }
  return result;
}
