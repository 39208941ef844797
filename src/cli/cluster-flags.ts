import { InvalidArgumentError, type Command } from "commander";
import type { ConnectionRequest } from "../adapters/kube/connection.ts";
import type { ClientOptions } from "../adapters/kube/transport.ts";
import { parseDuration } from "../core/duration.ts";
import type { Terminal } from "./terminal.ts";

/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export interface ClusterRequest extends ConnectionRequest, ClientOptions {
  /** Every `--context`, for commands that take several. `context` is set when there is just one. */
  readonly contexts: readonly string[];
}

/** Reads a flag such as `--timeout 90s` as milliseconds. */
export function durationFlag(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds !== undefined && milliseconds > 0) return Math.min(milliseconds, LONGEST_MS);
  throw new InvalidArgumentError("Write a duration with its unit, such as 30s or 2m.");
}

/** Adds the flags of every command that talks to clusters. */
export function addClusterFlags(command: Command, contexts: "one" | "many" = "one"): Command {
  function addContext(name: string, earlier: readonly string[] = []): string[] {
    if (contexts === "one" && earlier.length > 0) throw new InvalidArgumentError("Give only one context.");
    return [...new Set([...earlier, name])];
  }
  return command
    .option("--kubeconfig <FILE>", "the kubeconfig (default: KUBECONFIG, or ~/.kube/config)")
    .option(
      "--context <NAME>",
      `a kubeconfig context${contexts === "many" ? " (repeatable)" : ""}`,
      addContext,
    )
    .option("--request-timeout <DURATION>", "how long one request may take (default: 30s)", durationFlag);
}

/** What `connect` takes. */
export function clusterRequest(command: Command, terminal: Terminal): ClusterRequest {
  const flags = command.opts<{ kubeconfig?: string; context?: string[]; requestTimeout?: number }>();
  const contexts = flags.context ?? [];
  return {
    kubeconfig: flags.kubeconfig,
    contexts,
    context: contexts.length === 1 ? contexts[0] : undefined,
    timeoutMs: flags.requestTimeout,
    isInteractive: terminal.isInteractive("stdin"),
    cwd: terminal.cwd,
    env: terminal.env,
  };
}
