import { describe } from "vitest";
import { howToGet, isInstalled } from "../../scripts/programs.mjs";

/**
 * A group of tests that start real programs, which they may then call by name. Without the programs
 * it is skipped; under CI it fails, so that a broken installation cannot pass for a green run.
 */
export function describeWith(programs: readonly string[], title: string, body: () => void) {
  const missing = programs.filter((program) => !isInstalled(program));
  if (missing.length > 0) {
    if (process.env.CI) throw new Error(`"${title}" may not be skipped under CI: ${howToGet(missing)}`);
    process.stderr.write(`Skipped "${title}": ${howToGet(missing)}\n`);
  }
  describe.skipIf(missing.length > 0)(title, body);
}
