import type { Command } from "commander";
import type { ExitCode, Terminal } from "./terminal.ts";

/** What the file of each command exports. */
export interface CommandModule {
  /** Adds the arguments, flags and help. */
  define(command: Command): void;
  /** Runs the parsed command. A thrown error is printed without its stack, and exits 2. */
  run(command: Command, terminal: Terminal): Promise<ExitCode>;
}

/** Help text of examples, each a comment and a command line. */
export function examples(...pairs: readonly (readonly [string, string])[]): string {
  return `\nExamples:\n${pairs.map(([what, line]) => `  # ${what}\n  ${line}\n`).join("\n")}`.trimEnd();
}
