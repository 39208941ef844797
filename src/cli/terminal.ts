import { fstatSync, writeSync } from "node:fs";
import { HiddenWords } from "../core/hidden-words.ts";
import { withInvisiblesEscaped } from "../core/invisible-text.ts";
import { LIMITS, inMebibytes } from "../core/limits.ts";
import { oncePer } from "../core/memo.ts";

/** 0: fine. 1: errors found, denied, noncompliant or invalid input. 2: could not run. */
export type ExitCode = 0 | 1 | 2;

/** A command's surroundings. Data goes to `out`; progress, warnings and errors go to `err`. */
export interface Terminal {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  out(text: string): void;
  err(text: string): void;
  /** Shows a passing line to a person, until the next one or any output. No text takes it away. */
  status(text?: string): void;
  /** Whether a person is at the other end of a stream. */
  isInteractive(stream: "stdin" | "stdout" | "stderr"): boolean;
  hasColor(stream: "stdout" | "stderr"): boolean;
  readStdin(): Promise<Uint8Array>;
}

/** The secret words of the sources that a command has read. Whatever it prints about them passes `conceal`. */
export const hiddenAt = oncePer<Terminal, HiddenWords>(() => new HiddenWords());

/** A terminal on whose standard error no secret word or invisible character appears, whoever writes there. */
export function guarded(terminal: Terminal): Terminal {
  const safe: Terminal = {
    ...terminal,
    err: (text) => terminal.err(withInvisiblesEscaped(hiddenAt(safe).conceal(text))),
  };
  return safe;
}

/** Touches each stream only when asked, since setting one up takes a noticeable part of a short run. */
export function processTerminal(): Terminal {
  const [writeOut, status] = [stdoutWriter(), statusWriter()];
  return {
    cwd: process.cwd(),
    env: process.env,
    out(text) {
      status();
      writeOut(text);
    },
    err(text) {
      status();
      writeToStream("stderr", text);
    },
    status,
    isInteractive: (stream) => process[stream].isTTY,
    hasColor: (stream) => process[stream].isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb",
    readStdin,
  };
}

const [STDOUT, STDERR] = [1, 2];
const ERASE_LINE = "\r\u001B[K";

/** No spinner: much of the work keeps the process busy, where one would stand still and hold up Ctrl-C. */
function statusWriter(): Terminal["status"] {
  let isWatched: boolean | undefined;
  let shown = "";
  return (text = "") => {
    if (text === shown) return;
    isWatched ??=
      fstatSync(STDERR).isCharacterDevice() && process.stderr.isTTY && process.env.TERM !== "dumb";
    if (isWatched) writeToStream("stderr", ERASE_LINE + text);
    shown = text;
  };
}

/** Writes to a file or pipe without a stream. A terminal needs one, and so does a pipe that will not wait. */
function stdoutWriter(): (text: string) => void {
  let needsStream: boolean | undefined;
  return (text) => {
    needsStream ??= fstatSync(STDOUT).isCharacterDevice();
    let rest = Buffer.from(text);
    try {
      if (!needsStream) while (rest.length > 0) rest = rest.subarray(writeSync(STDOUT, rest));
    } catch {
      // The stream waits for a full pipe, and meets any other failure again.
      needsStream = true;
    }
    writeToStream("stdout", rest);
  };
}

function writeToStream(name: "stdout" | "stderr", data: string | Uint8Array): void {
  if (data.length === 0) return;
  if (process[name].listenerCount("error") === 0)
    process[name].on("error", (error) => onWriteError(name, error));
  process[name].write(data);
}

function onWriteError(name: "stdout" | "stderr", { code }: NodeJS.ErrnoException): void {
  // `fleetward build | head` is no failure.
  if (code === "EPIPE") return;
  if (name === "stdout") writeToStream("stderr", `error: standard output cannot be written (${code})\n`);
  // The command may already have returned its own code, or may yet.
  process.on("exit", () => (process.exitCode = 2));
}

async function readStdin(): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMITS.fileBytes)
      throw new Error(`standard input is larger than the limit of ${inMebibytes(LIMITS.fileBytes)}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
