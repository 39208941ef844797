// What `can-i --batch` and `reach --batch` share.
import { resolve } from "node:path";
import type { Command } from "commander";
import { decodeText, openFiles } from "../adapters/files.ts";
import type { Finding } from "../core/finding.ts";
import { jsonLines } from "../core/json.ts";
import { printable } from "../core/terminal-text.ts";
import type { TextSource } from "../core/text-source.ts";
import type { BatchResult } from "../model/batch.ts";
import { formatFinding } from "../report/findings-text.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export async function batchSource(file: string, command: Command, terminal: Terminal): Promise<TextSource> {
  const path = resolve(terminal.cwd, file);
  if (file !== "-") return openFiles(terminal.cwd, terminal.cwd, [path]).read(path);
  if (command.opts<{ filename?: readonly string[] }>().filename?.includes("-"))
    throw new Error("standard input can hold the questions or the sources, not both");
  return decodeText("<stdin>", await terminal.readStdin());
}

export function printBatch(result: BatchResult, terminal: Terminal): ExitCode {
  const { mistakes, lines = [], failures = [], unseen = [], notes = [] } = result;
  const report = (findings: readonly Finding[]): void =>
    findings.forEach((finding) => terminal.err(formatFinding(finding, terminal.hasColor("stderr"))));
  report(mistakes.toSorted((a, b) => a.line - b.line));
  if (mistakes.length > 0) return 2;
  terminal.out(jsonLines(lines));
  for (const gap of new Set(unseen)) terminal.err(`Not seen: ${printable(gap)}\n`);
  for (const note of notes) terminal.err(`Note: ${printable(note)}\n`);
  report(failures);
  return failures.length > 0 ? 1 : 0;
}
