import { spawn, type ChildProcess } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { LimitFunction } from "p-limit";
import { onEarlyExit } from "./early-exit.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ProgramOutcome {
  readonly succeeded: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
  /** The bound at which the program was stopped, if it was. */
  readonly passed?: keyof Bounds;
}

interface Bounds {
  readonly seconds: number;
  /** Of both output streams together. */
  readonly bytes: number;
}

/** Finds a program on PATH. Relative entries are passed over, since they could name a repository's file. */
export function findProgram(name: string, env: Environment): string | undefined {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, file)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Runs a program without a shell, to its end. */
export function runProgram(
  program: string,
  args: readonly string[],
  { bounds, ...options }: { readonly cwd: string; readonly env: Environment; readonly bounds?: Bounds },
): Promise<ProgramOutcome> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    const stdout: Buffer[] = [];
    let stderr = "";
    const release = onEarlyExit(() => child.kill());
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (stderr += chunk));
    const passed = bounds && keepWithin(child, bounds);
    child.on("error", (cause) =>
      reject(new Error(`${program} could not be started: ${cause.message}`, { cause })),
    );
    child.on("close", (status) => {
      release();
      resolve({ succeeded: status === 0, stdout: Buffer.concat(stdout), stderr, passed: passed?.() });
    });
  });
}

/** Stops a program at either bound. The returned function tells which one that was. */
function keepWithin(child: ChildProcess, bounds: Bounds): () => ProgramOutcome["passed"] {
  const streams = [child.stdout, child.stderr];
  let passed: ProgramOutcome["passed"];
  let bytes = 0;
  const stop = (bound: keyof Bounds): void => {
    passed ??= bound;
    child.kill("SIGKILL");
    // Its own children, such as Helm, may hold the pipes open.
    for (const stream of streams) stream?.destroy();
  };
  const timer = setTimeout(stop, bounds.seconds * 1000, "seconds");
  child.on("close", () => clearTimeout(timer));
  for (const stream of streams) {
    stream?.on("data", ({ length }: Buffer | string) => {
      bytes += length;
      if (bytes > bounds.bytes) stop("bytes");
    });
  }
  return () => passed;
}

let processors: Promise<LimitFunction> | undefined;

/** Holds an action back until a processor is free, for callers that have many programs to run. */
export async function whenProcessorFree<T>(action: () => Promise<T>): Promise<T> {
  processors ??= import("p-limit").then(({ default: pLimit }) => pLimit(availableParallelism()));
  return (await processors)(action);
}
