import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe } from "vitest";

function isOnPath(program: string) {
  return (process.env.PATH ?? "").split(delimiter).some((directory) => existsSync(join(directory, program)));
}

/** A group of tests that start real programs, which they may then call by name. */
export function describeWith(programs: string[], title: string, body: () => void) {
  describe.skipIf(!programs.every(isOnPath))(title, body);
}
