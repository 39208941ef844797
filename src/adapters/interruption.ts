const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Until the returned function is called, a signal waits for a clean-up that takes time, and then ends the
 * process as it would have. A second signal ends it at once.
 */
export function beforeInterruption(cleanUp: () => Promise<void>): () => void {
  function stopListening(): void {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
  function onSignal(signal: NodeJS.Signals): void {
    stopListening();
    void cleanUp().finally(() => process.kill(process.pid, signal));
  }
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return stopListening;
}
