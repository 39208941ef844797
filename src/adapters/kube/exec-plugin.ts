import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { definedFields, listAt, mapAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { onEarlyExit } from "../early-exit.ts";
import { findProgram } from "../programs.ts";
import type { Connection } from "./connection.ts";
import { KubeconfigError } from "./errors.ts";
import { encodeJson, parseBody } from "./wire-json.ts";

const API_VERSIONS = ["client.authentication.k8s.io/v1", "client.authentication.k8s.io/v1beta1"];
/** Long enough for a login in a browser. */
const TIMEOUT_MS = 5 * 60_000;

export interface PluginOptions {
  /** Whether a plugin may ask the user questions on standard input. */
  readonly isInteractive: boolean;
  /** Ends a plugin that is still running. */
  readonly signal: AbortSignal;
}

/** Runs the user's credential plugin, and gives the `status` of its ExecCredential. */
export async function runExecPlugin(connection: Connection, options: PluginOptions): Promise<ValueMap> {
  const exec = mapAt(connection.user.fields, "exec");
  const apiVersion = stringAt(exec, "apiVersion") ?? "";
  if (!API_VERSIONS.includes(apiVersion)) throw failure(exec, `needs the apiVersion ${API_VERSIONS[0]}`);
  if (exec.interactiveMode === "Always" && !options.isInteractive)
    throw failure(exec, "needs a terminal, since its interactiveMode is Always");
  const isInteractive = options.isInteractive && exec.interactiveMode !== "Never";
  const cluster = exec.provideClusterInfo === true ? clusterInfo(connection) : undefined;
  const spec = definedFields({ interactive: isInteractive, cluster });
  const info = encodeJson({ kind: "ExecCredential", apiVersion, spec });
  const answer = parseBody(await output(connection, info, { ...options, isInteractive })) ?? {};
  const status = mapAt(answer, "status");
  if (answer.apiVersion !== apiVersion) throw failure(exec, `printed no ExecCredential of ${apiVersion}`);
  if (!status.token && !(status.clientCertificateData && status.clientKeyData))
    throw failure(exec, "gave neither a token nor a certificate with its key");
  return status;
}

function failure(exec: ValueMap, what: string): KubeconfigError {
  return new KubeconfigError(`the credential plugin "${stringAt(exec, "command") ?? ""}" ${what}`);
}

function clusterInfo({ server, certificateAuthority, cluster: { fields } }: Connection): ValueMap {
  const extension = listAt(fields, "extensions").find(
    (item) => stringAt(item, "name") === "client.authentication.k8s.io/exec",
  );
  return definedFields({
    server,
    "certificate-authority-data": certificateAuthority?.toString("base64"),
    "tls-server-name": fields["tls-server-name"],
    "insecure-skip-tls-verify": fields["insecure-skip-tls-verify"],
    "proxy-url": fields["proxy-url"],
    config: valueAt(extension, "extension"),
  });
}

function output({ user, env }: Connection, info: string, options: PluginOptions): Promise<string> {
  const exec = mapAt(user.fields, "exec");
  const command = stringAt(exec, "command") ?? "";
  const program = /[/\\]/.test(command) ? resolve(user.folder, command) : findProgram(command, env);
  const missing = failure(exec, `is not installed. ${stringAt(exec, "installHint") ?? ""}`.trim());
  if (!program) throw missing;
  const args = listAt(exec, "args").map((arg) => (typeof arg === "string" ? arg : encodeJson(arg)));
  const own = listAt(exec, "env").map((item) => [stringAt(item, "name"), stringAt(item, "value")]);
  return new Promise((succeed, fail) => {
    const child = spawn(program, args, {
      env: { ...env, ...Object.fromEntries(own), KUBERNETES_EXEC_INFO: info },
      // Its prompts and login links are for the user, as under kubectl.
      stdio: [options.isInteractive ? "inherit" : "ignore", "pipe", "inherit"],
      signal: options.signal,
    });
    const timer = setTimeout(() => child.kill(), TIMEOUT_MS).unref();
    const release = onEarlyExit(() => child.kill());
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (text += chunk));
    child.on("error", ({ code }: NodeJS.ErrnoException) =>
      fail(code === "ENOENT" ? missing : failure(exec, `could not be run (${code})`)),
    );
    child.on("close", (status) => {
      clearTimeout(timer);
      release();
      if (status === 0) succeed(text);
      else fail(failure(exec, status === null ? "did not finish" : `failed with exit code ${status}`));
    });
  });
}
