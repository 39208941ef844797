import { randomUUID } from "node:crypto";
import { isIPv6, type AddressInfo } from "node:net";
import { hostname } from "node:os";
import { collectDefaultMetrics, Registry } from "prom-client";
import type { KubeClient } from "../adapters/kube/client.ts";
import { VERSION } from "../core/version.ts";
import type { ControllerService, Surroundings } from "./controller.ts";
import { Election } from "./election.ts";
import { leaseNameOf } from "./leases.ts";
import { listen, type ListenAddress } from "./listener.ts";
import { Metrics } from "./metrics.ts";
import { Runner } from "./runner.ts";

interface OperatorRequest {
  readonly services: ReadonlyMap<string, ControllerService>;
  readonly surroundings: Surroundings;
  readonly kube: KubeClient;
  readonly timeoutMs: number | undefined;
  readonly address: ListenAddress;
  readonly leaseMs: number;
  /** Aborted to shut down. */
  readonly signal: AbortSignal;
}

/** Runs until the signal is aborted, or until a controller cannot start. */
export async function runOperator(request: OperatorRequest): Promise<void> {
  const { services, surroundings, kube, timeoutMs, leaseMs, signal } = request;
  const { namespace, log } = surroundings;
  const metrics = new Metrics();
  collectDefaultMetrics({ register: metrics.registry, eventLoopMonitoringPrecision: 500 });
  const runners: Runner[] = [];
  const server = await listen(
    request.address,
    {
      problems: () => (signal.aborted ? ["shutting down"] : runners.flatMap((runner) => runner.problems())),
      metrics: () => Registry.merge([metrics.registry, ...runners.flatMap((one) => one.measure())]).metrics(),
      webhook(controller) {
        const runner = runners.find(({ name }) => name === controller);
        return runner?.webhook.bind(runner);
      },
    },
    log,
  );
  const { address, port } = server.address() as AddressInfo;
  const identity = `${hostname()}_${randomUUID()}`;
  const isEveryInterface = address === "::" || address === "0.0.0.0";
  const ownHost = isEveryInterface ? surroundings.env.OPERATOR_POD_IP : address;
  const origin = ownHost ? `http://${hostAndPort(ownHost, port)}` : undefined;
  const controllers = [...services.keys()];
  log.info({ version: VERSION, controllers, identity, listen: hostAndPort(address, port) }, "started");
  for (const [controller, service] of services) {
    const own = { ...surroundings, log: log.child({ controller }) };
    // A Lease each, so that Deployments with different controllers can share a namespace.
    const candidate = { namespace, name: leaseNameOf(controller), identity, origin, leaseMs };
    const parts = { controller, surroundings: own, metrics, connection: kube.connection, timeoutMs };
    runners.push(new Runner(service, new Election(kube, candidate, own.log), parts));
  }
  try {
    await runTogether(runners, signal);
  } finally {
    server.close().closeAllConnections();
  }
  log.info("stopped");
}

/** When one fails, the others shut down in good order before its error is thrown. */
async function runTogether(runners: readonly Runner[], signal: AbortSignal): Promise<void> {
  const stopping = new AbortController();
  if (signal.aborted) return;
  signal.addEventListener("abort", () => stopping.abort());
  const runs = runners.map((runner) => runner.run(stopping.signal).finally(() => stopping.abort()));
  await Promise.allSettled(runs);
  await Promise.all(runs);
}

function hostAndPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
