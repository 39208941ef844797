import { createInterface } from "node:readline";
import type { Terminal } from "./terminal.ts";

/** Asks on standard error. Anything but a yes, the end of input included, is a no. */
export async function confirm(terminal: Terminal, question: string): Promise<boolean> {
  terminal.err(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const answer = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return !answer.done && /^y(es)?$/i.test(answer.value.trim());
}
