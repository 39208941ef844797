const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const pending = new Set<() => void>();

/**
 * Runs a clean-up if the process ends before the returned function is called. Signals are caught only
 * while one is pending, so that Ctrl-C otherwise stops even a busy process at once.
 */
export function onEarlyExit(cleanUp: () => void): () => void {
  if (pending.size === 0) listen("prependListener");
  pending.add(cleanUp);
  return () => {
    if (pending.delete(cleanUp) && pending.size === 0) listen("off");
  };
}

/** A caught signal waits for the event loop, so long work calls this between its steps, and last. */
export async function noticeSignals(): Promise<void> {
  // The first turn may end before the loop next polls.
  for (let turn = 0; turn < 2 && pending.size > 0; turn++) await new Promise(setImmediate);
}

/** First in line, so that a handler which removes itself on its first signal is still there to be counted. */
function listen(action: "prependListener" | "off"): void {
  process[action]("exit", runPending);
  for (const signal of SIGNALS) process[action](signal, onSignal);
}

function runPending(): void {
  for (const cleanUp of [...pending].toReversed()) cleanUp();
  pending.clear();
  listen("off");
}

function onSignal(signal: NodeJS.Signals): void {
  // A program with a handler of its own decides for itself whether to exit.
  if (process.listenerCount(signal) > 1) return;
  runPending();
  process.kill(process.pid, signal);
}
