import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Environment, ProgramOutcome } from "../programs.ts";

/** All that git inherits. The operator's own variables hold its keys. */
const INHERITED = /^(PATH|HOME|TMPDIR|SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|(https|all|no)_proxy)$/i;

const FIXED = {
  LC_ALL: "C",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  // The others do not show who answered.
  GIT_ALLOW_PROTOCOL: "ssh:https:file",
};

const DEADLINE_MS = 120_000;

/** Git, bound to one bare repository. Its processes end with the signal. */
export class Git {
  readonly directory: string;
  readonly #env: Environment;
  readonly #signal: AbortSignal;

  constructor(directory: string, env: Environment, signal: AbortSignal) {
    const inherited = Object.entries(env).filter(([name]) => INHERITED.test(name));
    this.directory = directory;
    this.#env = { ...Object.fromEntries(inherited), ...FIXED, GIT_DIR: directory };
    this.#signal = signal;
  }

  start(args: readonly string[], env: Environment = {}): ChildProcessWithoutNullStreams {
    this.#signal.throwIfAborted();
    // In a group of its own, so that ssh and git's helpers can be ended with it.
    const child = spawn("git", args, { env: { ...this.#env, ...env }, detached: true });
    const end = (): void => endGroup(child);
    this.#signal.addEventListener("abort", end);
    child.on("close", () => this.#signal.removeEventListener("abort", end));
    // Whoever waits for the output learns that git has ended.
    child.stdin.on("error", () => {});
    return child;
  }

  async attempt(args: readonly string[], env?: Environment, input = ""): Promise<ProgramOutcome> {
    const child = this.start(args, env);
    const stdout: Buffer[] = [];
    let stderr = "";
    child.stdin.end(input);
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (stderr += chunk));
    const deadline = setTimeout(() => {
      stderr += `no answer within ${DEADLINE_MS / 1000} s`;
      endGroup(child);
    }, DEADLINE_MS);
    const [status] = (await once(child, "close").finally(() => clearTimeout(deadline))) as [number | null];
    this.#signal.throwIfAborted();
    return { succeeded: status === 0, stdout: Buffer.concat(stdout), stderr };
  }

  output(...args: readonly string[]): Promise<string> {
    return this.answers(args, []);
  }

  /** The output of a command that takes its questions as lines of input. */
  async answers(args: readonly string[], lines: readonly string[]): Promise<string> {
    const { succeeded, stdout, stderr } = await this.attempt(
      args,
      {},
      lines.map((line) => `${line}\n`).join(""),
    );
    if (!succeeded) throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
    return stdout.toString();
  }
}

function endGroup({ pid }: ChildProcessWithoutNullStreams): void {
  try {
    if (pid !== undefined) process.kill(-pid, "SIGTERM");
  } catch {
    // It has ended by itself.
  }
}
