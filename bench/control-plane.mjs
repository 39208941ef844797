// A real control plane for one benchmark. Benchmarks have no teardown, so it runs in a process of its own
// that ends when the benchmark's folder is removed, or the benchmark's process ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { build } from "esbuild";
import { pathWith } from "../scripts/programs.mjs";
import { ROOT } from "../scripts/project.mjs";

const HOST = `
import { existsSync } from "node:fs";
import { startCluster } from "./test/support/cluster.ts";
const cluster = await startCluster();
const stop = () => cluster.stop().then(() => process.exit());
setInterval(() => existsSync(process.argv[1]) || stop(), 200);
process.on("disconnect", stop).send(cluster.kubeconfig);
`;

/** Resolves to the environment in which kubectl and fleetward reach it. */
export async function controlPlane(folder) {
  const outfile = join(folder, "control-plane.mjs");
  await build({
    stdin: { contents: HOST, resolveDir: ROOT },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  const PATH = pathWith();
  const host = spawn(process.execPath, [outfile], {
    env: { ...process.env, PATH },
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const [kubeconfig] = await Promise.race([once(host, "message"), once(host, "exit")]);
  if (typeof kubeconfig !== "string") throw new Error("the control plane did not start");
  return { PATH, KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, "cache") };
}
