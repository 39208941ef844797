import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { vi } from "vitest";
import { connect, type KubeClient } from "../../src/adapters/kube/client.ts";
import type { Cluster } from "./cluster.ts";
import { built, fleetward } from "./commands.ts";
import { startProcess } from "./daemon.ts";

interface OperatorOptions {
  /** The cluster's own, or the service account's from `installChart`. */
  readonly kubeconfig: string;
  readonly controllers: string;
  /** They come last, so they override `--log-level debug` and a Lease so long that no load makes it lapse. */
  readonly args?: readonly string[];
  /** The process gets these, PATH, and an empty HOME and TMPDIR of its own. */
  readonly env?: Record<string, string>;
  /** Another script in place of the built `fleetward`. */
  readonly script?: string;
  /** Without it, the call returns once `/readyz` says ok. A replica that stands by is ready too. */
  readonly untilReady?: false;
}

export type Operator = Awaited<ReturnType<typeof startOperator>>;

/** Repeats `check` until it stops throwing. */
export const eventually = <T>(check: () => T | Promise<T>, timeout = 45_000) =>
  vi.waitFor(check, { timeout, interval: 100 });

/** Unlike `kubectl`, it is quick and leaves the event loop free. Close it when done. */
export const clientOf = (kubeconfig: string) => connect({ kubeconfig, cwd: "/", env: {} });

/** Lets the next replica take over from a killed leader after a second, whatever its Lease's duration was. */
export const shortenLease = (kube: KubeClient, namespace: string, controller: string) =>
  kube.patch(
    { apiVersion: "coordination.k8s.io/v1", plural: "leases", namespace, name: `fleetward-${controller}` },
    { spec: { leaseDurationSeconds: 1 } },
  );

/** Installs what `fleetward crds` prints, for tests that do without the chart. */
export function installCrds(cluster: Cluster, controllers: string) {
  const { stdout } = fleetward(["crds", "--controllers", controllers], { cwd: tmpdir() });
  for (const args of [
    ["apply", "--server-side"],
    ["wait", "--for=condition=Established"],
  ]) {
    const { status, stderr } = cluster.kubectl([...args, "-f", "-"], stdout);
    if (status !== 0) throw new Error(stderr);
  }
}

/** Runs `fleetward operator` as a process, on a free port of 127.0.0.1. Call `stop` when done. */
export async function startOperator(options: OperatorOptions) {
  const { kubeconfig, controllers, args = [], script = built("fleetward") } = options;
  const home = mkdtempSync(join(tmpdir(), "fleetward-operator-"));
  const logFile = `${home}.log`;
  const own = { PATH: process.env.PATH, HOME: home, TMPDIR: home, METADATA_SERVER_DETECTION: "none" };
  const flags = ["--listen=127.0.0.1:0", "--log-level=debug", "--lease-duration=1h", ...args];
  const child = startProcess(
    [
      process.execPath,
      script,
      "operator",
      "--kubeconfig",
      kubeconfig,
      "--controllers",
      controllers,
      ...flags,
    ],
    { cwd: home, logFile, env: { ...own, ...options.env } },
  );
  let lastOutput: string | undefined;
  const output = () => lastOutput ?? readFileSync(logFile, "utf8");
  const logs = () => (output().match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
  const origin = () => `http://${logs().find(({ message }) => message === "started").listen}`;
  const request = async (path: string, init?: RequestInit) => {
    const response = await fetch(origin() + path, init);
    return { status: response.status, text: await response.text() };
  };
  const stop = async (signal: NodeJS.Signals = "SIGTERM") => {
    child.signal(signal);
    const code = await child.exited;
    await child.stop();
    lastOutput = output();
    for (const path of [home, logFile]) rmSync(path, { recursive: true, force: true });
    return code;
  };

  const isUp = async () =>
    output().includes('"started"') &&
    (options.untilReady === false || (await request("/readyz").catch(() => undefined))?.status === 200);
  for (const deadline = Date.now() + 60_000; !(await isUp()); await sleep(100)) {
    if (!child.hasExited() && Date.now() < deadline) continue;
    await stop("SIGKILL");
    throw new Error(`The operator did not start.\n${output().slice(-3000)}`);
  }
  return {
    pid: child.pid,
    /** Its HOME, TMPDIR and working directory. */
    home,
    /** All that it has printed, also after it has stopped. */
    output,
    /** The same, as parsed log records. */
    logs,
    request,
    /** The sum of the series of a metric that have these labels. */
    async metric(name: string, labels: Record<string, string> = {}) {
      return (await request("/metrics")).text
        .split("\n")
        .filter((line) => line.split(/[{ ]/)[0] === name)
        .filter((line) => Object.entries(labels).every(([key, value]) => line.includes(`${key}="${value}"`)))
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },
    signal: child.signal,
    exited: child.exited,
    /** Sends the signal, and resolves to the exit code. */
    stop,
  };
}
