import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { didYouMean } from "../../core/suggest.ts";
import { stringAt } from "../../core/value.ts";
import type { Environment } from "../programs.ts";
import { KubeconfigError } from "./errors.ts";
import {
  embeddedOrFile,
  kubeconfigPaths,
  loadKubeconfig,
  readNamedFile,
  type Kubeconfig,
  type KubeconfigEntry,
  type KubeconfigRequest,
} from "./kubeconfig.ts";
import { proxyFor } from "./proxy.ts";

const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

export interface ConnectionRequest extends KubeconfigRequest {
  /** Without it, the current context; with no kubeconfig either, the pod's own cluster. */
  readonly context?: string;
  /** Where a pod's token, CA and namespace are mounted. */
  readonly serviceAccountFolder?: string;
}

/** How to reach one cluster, and as whom. It holds credentials: never print it. */
export interface Connection {
  /** The context's name, or `in-cluster`. */
  readonly context: string;
  /** The API server's URL, without a final slash. */
  readonly server: string;
  /** Where objects that name no namespace go. */
  readonly namespace: string;
  /** PEM. Undefined when the system's authorities are trusted. */
  readonly certificateAuthority: Buffer | undefined;
  readonly proxy: URL | undefined;
  /** The kubeconfig's own entries. */
  readonly cluster: KubeconfigEntry;
  readonly user: KubeconfigEntry;
  readonly env: Environment;
}

/** Finds the cluster that a request means, without contacting it. There is no default address. */
export function resolveConnection(request: ConnectionRequest): Connection {
  const config = loadKubeconfig(request);
  if (config) return fromKubeconfig(config, request);
  const own = request.context === undefined ? inCluster(request) : undefined;
  if (own) return own;
  const tried = kubeconfigPaths(request).join(", ");
  throw new KubeconfigError(
    `no kubeconfig was found${tried && ` at ${tried}`}; name one with --kubeconfig or KUBECONFIG`,
  );
}

function fromKubeconfig(config: Kubeconfig, { context: wanted, env }: ConnectionRequest): Connection {
  const context = wanted ?? config.currentContext;
  if (context === undefined)
    throw new KubeconfigError(`${config.files.join(", ")} sets no current context; name one with --context`);
  const { fields } = lookUp(config, "context", context);
  const userName = stringAt(fields, "user");
  return connection({
    context,
    namespace: stringAt(fields, "namespace") || "default",
    cluster: lookUp(config, "cluster", stringAt(fields, "cluster") ?? ""),
    user: userName ? lookUp(config, "user", userName) : { fields: {}, folder: "" },
    env,
  });
}

function lookUp(config: Kubeconfig, kind: "context" | "cluster" | "user", name: string): KubeconfigEntry {
  const entries = config[`${kind}s`];
  const entry = entries.get(name);
  if (entry) return entry;
  const hint = didYouMean(name, entries.keys(), `\`kubectl config get-${kind}s\` lists those that it has`);
  throw new KubeconfigError(`${config.files.join(", ")} has no ${kind} "${name}"; ${hint}`);
}

function inCluster({ env, serviceAccountFolder }: ConnectionRequest): Connection | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const folder = serviceAccountFolder ?? SERVICE_ACCOUNT_FOLDER;
  if (!host || !port || !existsSync(join(folder, "token"))) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return connection({
    context: "in-cluster",
    namespace: readNamedFile(join(folder, "namespace"), "namespace").toString().trim(),
    cluster: { fields: { server, "certificate-authority": "ca.crt" }, folder },
    user: { fields: { tokenFile: "token" }, folder },
    env,
  });
}

function connection(parts: Omit<Connection, "server" | "certificateAuthority" | "proxy">): Connection {
  const { context, cluster, env } = parts;
  const written = stringAt(cluster.fields, "server") ?? "";
  const address = written.includes("://") ? written : `https://${written}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new KubeconfigError(`the cluster of context "${context}" needs a server, as https://HOST:PORT`);
  const url = new URL(address);
  const certificateAuthority = embeddedOrFile(cluster, "certificate-authority");
  if (certificateAuthority && cluster.fields["insecure-skip-tls-verify"] === true) {
    throw new KubeconfigError(
      `the cluster of context "${context}" has both a certificate authority and insecure-skip-tls-verify; remove one`,
    );
  }
  return {
    ...parts,
    server: url.origin + url.pathname.replace(/\/$/, ""),
    certificateAuthority,
    proxy: proxyFor(url, stringAt(cluster.fields, "proxy-url"), env),
  };
}
