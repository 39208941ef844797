/**
 * Sets V8 up for a run of seconds, which saves about a quarter of its CPU time. Only the executables do
 * this: a library must leave its host's settings alone. Node's own modules load more slowly afterwards.
 */
export function tuneForShortRun(): void {
  const v8 = process.getBuiltinModule("node:v8");
  // Inlining makes the optimiser so slow that much of its code is ready only when the run is over.
  v8.setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  // Nearly all that is read stays alive, so each small step of the young heap's growth would copy it again.
  v8.setFlagsFromString("--semi-space-growth-factor=16");
}
