import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";

// The program gets a process group of its own, with a watcher that ends the group when our pipe
// closes. The system closes the pipe however we end, so not even a killed test leaves a server behind.
const TIED_TO_PARENT = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-';

export type Daemon = ReturnType<typeof startDaemon>;

/** Starts a server in `directory`, where its output goes to PROGRAM.log. */
export function startDaemon(program: string, flags: Record<string, string | number>, directory: string) {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  return startProcess([program, ...args], { cwd: directory, logFile: join(directory, `${program}.log`) });
}

/** Starts a command line that cannot outlive the test. Both of its streams go to `logFile`. */
export function startProcess(
  commandLine: string[],
  { cwd, logFile, env }: { cwd: string; logFile: string; env?: NodeJS.ProcessEnv },
) {
  const log = openSync(logFile, "w");
  const child = spawn("/bin/sh", ["-c", TIED_TO_PARENT, "sh", ...commandLine], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", log, log],
  });
  closeSync(log);
  const exited = new Promise<number | null>((resolve) => child.once("exit", resolve));
  return {
    pid: child.pid,
    /** Resolves to the exit code, which is null after a fatal signal. */
    exited,
    signal: (name: NodeJS.Signals) => void child.kill(name),
    hasExited: () => child.exitCode !== null || child.signalCode !== null,
    lastWords: () => `${commandLine[0]}:\n${readFileSync(logFile, "utf8").slice(-1500)}`,
    async stop() {
      child.stdin?.destroy();
      await exited;
    },
  };
}
