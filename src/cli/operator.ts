import { isIPv6 } from "node:net";
import type { Command } from "commander";
import { connect } from "../adapters/kube/client.ts";
import { parseDuration } from "../core/duration.ts";
import { isDnsLabel } from "../core/names.ts";
import { CONTROLLERS } from "../operator/controller-table.ts";
import type {
  Controller,
  ControllerFlag,
  ControllerService,
  Surroundings,
  Task,
} from "../operator/controller.ts";
import type { ListenAddress } from "../operator/listener.ts";
import { addClusterFlags, clusterRequest } from "./cluster-flags.ts";
import { examples, type CommandModule } from "./command.ts";
import { addSettings, controllerNames, readSettings } from "./controller-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

const SETTINGS: readonly ControllerFlag[] = [
  {
    flag: "--namespace <NAME>",
    description: "the operator's own namespace; without it, that of the pod or the context",
    variable: "OPERATOR_NAMESPACE",
  },
  {
    flag: "--listen <HOST:PORT>",
    description:
      "where to serve probes, metrics and webhooks; without it, port 8080 of $OPERATOR_POD_IP or else of 127.0.0.1",
    variable: "FLEETWARD_LISTEN",
  },
  {
    flag: "--lease-duration <DURATION>",
    description: "how long other replicas wait for a silent leader",
    variable: "FLEETWARD_LEASE_DURATION",
    default: "15s",
  },
  {
    flag: "--log-level <LEVEL>",
    description: "the least that is logged",
    variable: "FLEETWARD_LOG_LEVEL",
    default: "info",
    choices: ["debug", "info", "warn", "warning", "error"],
  },
];

type Controllers = ReadonlyMap<string, Controller>;

/** The command's flags are those of every controller, which have to be loaded first. */
export async function operatorCommand(): Promise<CommandModule> {
  const controllers = new Map<string, Controller>();
  for (const [name, load] of Object.entries(CONTROLLERS)) controllers.set(name, await load());
  return {
    define: (command) => define(command, controllers),
    run: (command, terminal) => run(command, terminal, controllers),
  };
}

function define(command: Command, controllers: Controllers): void {
  const names = [...controllers.keys()].join(", ");
  command
    .description(
      "Runs controllers against one cluster until it is told to stop. Logs are JSON, on standard error.",
    )
    .requiredOption("--controllers <NAMES>", `which to run, with commas between: ${names}`, controllerNames);
  addClusterFlags(command);
  addSettings(command, "Options:", SETTINGS);
  for (const [name, { settings }] of controllers) addSettings(command, `Options of ${name}:`, settings);
  command.addHelpText(
    "after",
    examples([
      "Run one controller from a workstation",
      "fleetward operator --controllers pass-secret --context dev --listen 127.0.0.1:8080",
    ]),
  );
}

async function run(command: Command, terminal: Terminal, controllers: Controllers): Promise<ExitCode> {
  const { cwd, env } = terminal;
  const settings = readSettings(command, SETTINGS, env);
  const address = listenAddress(settings.listen, env.OPERATOR_POD_IP);
  const leaseMs = leaseDuration(settings.leaseDuration ?? "");
  const cluster = clusterRequest(command, terminal);
  const kube = connect(cluster);
  const namespace = settings.namespace ?? kube.connection.namespace;
  if (!isDnsLabel(namespace)) throw new Error(`"${namespace}" is no name of a namespace; set --namespace`);
  const { createLogger } = await import("../operator/log.ts");
  const level = settings.logLevel?.replace("warning", "warn") ?? "";
  const surroundings = {
    namespace,
    cwd,
    env,
    log: createLogger(level, { write: (line) => terminal.err(line) }),
  };
  try {
    const { services, task } = await prepare(command, controllers, surroundings);
    // A dry run of one controller must not start the others, nor pass for theirs.
    if (task) {
      for (const name of services.keys()) surroundings.log.warn(`${name} is neither started nor previewed`);
      return await task.run(kube, (text) => terminal.out(text));
    }
    const { runOperator } = await import("../operator/operator.ts");
    const { timeoutMs } = cluster;
    const signal = untilToldToStop(surroundings.log);
    await runOperator({ services, surroundings, kube, timeoutMs, address, leaseMs, signal });
    return signal.reason === CRASHED ? 2 : 0;
  } finally {
    kube.close();
  }
}

async function prepare(
  command: Command,
  controllers: Controllers,
  surroundings: Surroundings,
): Promise<{ services: Map<string, ControllerService>; task: Task | undefined }> {
  const chosen = command.opts<{ controllers: string[] }>().controllers;
  const services = new Map<string, ControllerService>();
  let task: Task | undefined;
  for (const [name, controller] of controllers) {
    if (!chosen.includes(name)) {
      refuseFlags(command, name, controller.settings);
      continue;
    }
    const settings = readSettings(command, controller.settings, surroundings.env);
    const log = surroundings.log.child({ controller: name });
    const prepared = await controller.prepare(settings, { ...surroundings, log });
    if ("run" in prepared) task = prepared;
    else services.set(name, prepared);
  }
  return { services, task };
}

/** Ignoring one controller's `--dry-run` would start another in earnest. */
function refuseFlags(command: Command, controller: string, settings: readonly ControllerFlag[]): void {
  const given = command.options.find(
    (option) =>
      settings.some(({ flag }) => flag === option.flags) &&
      command.getOptionValue(option.attributeName()) !== undefined,
  );
  if (given) throw new Error(`${given.long} belongs to ${controller}, which --controllers does not name`);
}

function listenAddress(text: string | undefined, podIp: string | undefined): ListenAddress {
  if (text === undefined) return { host: podIp || "127.0.0.1", port: 8080 };
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:[\]\s]*)):(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65_535 || (bracketed !== undefined && !isIPv6(bracketed)))
    throw new Error(
      "--listen must be HOST:PORT, such as 127.0.0.1:8080, [::1]:8080, or :8080 for every interface",
    );
  return { host: bracketed ?? (plain || undefined), port: Number(port) };
}

function leaseDuration(text: string): number {
  const milliseconds = parseDuration(text) ?? 0;
  if (milliseconds >= 1000 && milliseconds <= 3_600_000) return milliseconds;
  throw new Error("--lease-duration must be between 1s and 1h, with its unit");
}

const CRASHED = Symbol("crashed");

/** A second signal finds no handler, and ends the process at once. */
function untilToldToStop(log: Surroundings["log"]): AbortSignal {
  const told = new AbortController();
  const stop = (): void => {
    process.off("SIGTERM", stop).off("SIGINT", stop);
    told.abort();
  };
  process.on("SIGTERM", stop).on("SIGINT", stop);
  // Node would print all of the error's properties, which can hold a request with its credentials.
  process.on("uncaughtException", (error) => {
    log.error({ error }, "stopping after an unexpected error");
    told.abort(CRASHED);
  });
  return told.signal;
}
