// The operator never exits, so it is measured from /proc while it runs: this needs Linux.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fleetward } from "../commands.mjs";
import { controlPlane } from "../control-plane.mjs";
import { KEYS, writePassStore } from "../workloads/pass-store.mjs";

const [FEW, MANY] = [200, 2000];
const IDLE_FETCHES = 5;
const TICKS_PER_SECOND = 100;

function passSecret(i) {
  const metadata = { name: `app-${i}`, namespace: "default" };
  const encryptedData = Object.fromEntries(KEYS.map((key) => [key, `app-${i}/${key}`]));
  const spec = { encryptedData, managedSecret: { metadata } };
  return { apiVersion: "secrets.premiscale.com/v1alpha1", kind: "PassSecret", metadata, spec };
}

async function until(isDone, pauseMs) {
  for (const deadline = Date.now() + 600_000; !(await isDone()); await sleep(pauseMs)) {
    if (Date.now() > deadline) throw new Error("the operator did not get there within ten minutes");
  }
}

async function startOperator(env, logFile) {
  const [program, ...args] = fleetward([
    "operator",
    "--controllers=pass-secret",
    "--listen=127.0.0.1:0",
    "--interval=1",
  ]).argv;
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", openSync(logFile, "w")] });
  const exited = once(child, "exit");
  const proc = (file) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  const address = () => /"listen":"([^"]+)"/.exec(readFileSync(logFile, "utf8"))?.[1];
  await until(() => address() ?? child.exitCode !== null, 100);
  if (!address()) throw new Error(readFileSync(logFile, "utf8"));
  return {
    /** With its threads, and the git processes that have ended. */
    cpuSeconds: () =>
      proc("stat")
        .split(") ")[1]
        .split(" ")
        .slice(11, 15)
        .reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND,
    megabytes: () => (Number(/VmHWM:\s*(\d+)/.exec(proc("status"))[1]) * 1024) / 1e6,
    async metric(start) {
      const lines = (await (await fetch(`http://${address()}/metrics`)).text()).split("\n");
      return lines
        .filter((line) => line.startsWith(start))
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },
    stop: () => (child.kill(), exited),
  };
}

async function whileIdle({ metric }) {
  const work = async () =>
    (await metric("fleetward_pass_decryptions_total")) + (await metric("fleetward_kubernetes_writes_total"));
  const fetches = () => metric("fleetward_pass_fetches_total");
  // Events are still being written after the last Secret.
  let [before, earlier] = [await work(), -1];
  for (; before !== earlier; [earlier, before] = [before, await work()]) await sleep(1000);
  const wanted = (await fetches()) + IDLE_FETCHES;
  await until(async () => (await fetches()) >= wanted, 500);
  return (await work()) - before;
}

/** An upper bound: it includes both runs of kubectl. */
async function repairMs(kubectl, harm) {
  const started = performance.now();
  kubectl(harm);
  const read = ["get", "secret", "app-0", "--ignore-not-found", "-o=jsonpath={.data.token}"];
  await until(() => atob(kubectl(read)) === "value of app-0/token", 10);
  return performance.now() - started;
}

async function measure(count, storeEnv, cwd) {
  const env = { PATH: process.env.PATH, HOME: cwd, ...(await controlPlane(cwd)), ...storeEnv };
  const run = ([program, ...args], input) =>
    execFileSync(program, args, { env, input, encoding: "utf8", maxBuffer: 2 ** 28 });
  const kubectl = (args, input) => run(["kubectl", ...args], input);
  const crds = run(fleetward(["crds", "--controllers=pass-secret"]).argv);
  kubectl(["create", "-f-"], crds);
  kubectl(["wait", "--for=condition=Established", "-f-"], crds);
  const items = Array.from({ length: count }, (_, i) => passSecret(i));
  kubectl(["create", "--validate=false", "-f-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const operator = await startOperator(env, join(cwd, "operator.log"));
  try {
    await until(
      async () => (await operator.metric('fleetward_pass_secrets{reason="Synced"')) === count,
      1000,
    );
    const cpu = operator.cpuSeconds();
    const decrypted = await operator.metric("fleetward_pass_decryptions_total");
    if (decrypted !== count * KEYS.length) throw new Error(`${decrypted} entries were decrypted`);
    const idle = await whileIdle(operator);
    const deleted = await repairMs(kubectl, ["delete", "secret", "app-0", "--wait=false"]);
    const edited = await repairMs(kubectl, ["patch", "secret", "app-0", '-p={"stringData":{"token":"x"}}']);
    return { cpu, idle, repair: Math.max(deleted, edited), megabytes: operator.megabytes() };
  } finally {
    await operator.stop();
  }
}

function verdict(what, figure, most) {
  return { what, figure: Number(figure.toFixed(2)), target: `at most ${most}`, met: figure <= most };
}

async function observe(folder) {
  const sized = (count) => {
    const cwd = join(folder, String(count));
    return measure(count, writePassStore(cwd, count), cwd);
  };
  const few = await sized(FEW);
  const verdicts = [
    verdict(`CPU seconds until ${FEW} have converged`, few.cpu, 5),
    verdict("peak MB", few.megabytes, 150),
    verdict(`decryptions and writes over ${IDLE_FETCHES} idle fetches`, few.idle, 0),
    verdict("ms to repair a deleted or edited Secret", few.repair, 1000),
  ];
  const many = await sized(MANY);
  verdicts.push(
    verdict(`CPU of ${MANY} / CPU of ${FEW}`, many.cpu / few.cpu, MANY / FEW),
    verdict(`memory of ${MANY} / memory of ${FEW}`, many.megabytes / few.megabytes, MANY / FEW),
    verdict(`idle decryptions and writes with ${MANY}`, many.idle, 0),
  );
  return verdicts;
}

export const benchmarks = [
  { name: "converge", title: `PassSecrets of ${KEYS.length} cv25519 entries, on a real API server`, observe },
];
