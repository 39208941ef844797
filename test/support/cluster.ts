import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeCredentials } from "./cluster-credentials.ts";
import { run } from "./commands.ts";
import { startDaemon, type Daemon } from "./daemon.ts";

/** What `startCluster` needs: pass it to `describeWith`. */
export const CLUSTER_PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "openssl"];

export interface Cluster {
  /** The path of an administrator's kubeconfig, whose one context is `local`. */
  readonly kubeconfig: string;
  /** `https://127.0.0.1:PORT` */
  readonly server: string;
  /** Runs kubectl as the administrator. A failure is returned, not thrown. */
  kubectl(args: string[], input?: string): ReturnType<typeof run>;
  /**
   * Kills the API server, runs `whileDown`, and starts it again at the same address with the same data.
   * The new one cannot resume a watch from before the last change, so such watches expire.
   */
  restartApiServer(whileDown?: () => unknown): Promise<void>;
  stop(): Promise<void>;
}

interface ClusterOptions {
  /** Also run garbage collection, namespace deletion, service accounts, role aggregation and CSR signing. */
  readonly controllers?: boolean;
}

const START_TIMEOUT_MS = 150_000;

// Sockets in the cluster's private folder: no port to compete for, and no other user can open the store.
const ETCD_CLIENT = "unix://etcd-client:0";
const ETCD_PEER = "unix://etcd-peer:0";

const ETCD_FLAGS = {
  "data-dir": "store",
  "listen-client-urls": ETCD_CLIENT,
  "advertise-client-urls": ETCD_CLIENT,
  "listen-peer-urls": ETCD_PEER,
  "initial-advertise-peer-urls": ETCD_PEER,
  "initial-cluster": `default=${ETCD_PEER}`,
  "unsafe-no-fsync": "true",
};

const API_SERVER_FLAGS = {
  "etcd-servers": ETCD_CLIENT,
  "bind-address": "127.0.0.1",
  "advertise-address": "127.0.0.1",
  // The default reconciler refuses a loopback address.
  "endpoint-reconciler-type": "none",
  "service-cluster-ip-range": "10.96.0.0/16",
  "tls-cert-file": "server.crt",
  "tls-private-key-file": "server.key",
  "client-ca-file": "ca.crt",
  "service-account-key-file": "tokens.key",
  "service-account-signing-key-file": "tokens.key",
  "authorization-mode": "RBAC",
  "allow-privileged": "true",
};

const CONTROLLER_FLAGS = {
  kubeconfig: "kubeconfig",
  "secure-port": 0,
  "leader-elect": "false",
  "root-ca-file": "ca.crt",
  "cluster-signing-cert-file": "ca.crt",
  "cluster-signing-key-file": "ca.key",
  "service-account-private-key-file": "tokens.key",
  controllers: [
    "clusterrole-aggregation",
    "csrsigning",
    "garbagecollector",
    "namespace",
    "root-ca-cert-publisher",
    "serviceaccount",
    "serviceaccount-token",
  ].join(","),
};

/** A real, empty control plane on 127.0.0.1. It has no nodes, so pods never run. */
export async function startCluster({ controllers = false }: ClusterOptions = {}): Promise<Cluster> {
  const directory = mkdtempSync(join(tmpdir(), "fleetward-cluster-"));
  const daemons: Daemon[] = [];
  const stop = async () => {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    rmSync(directory, { recursive: true, force: true });
  };
  try {
    const port = await freePort();
    const server = `https://127.0.0.1:${port}`;
    const kubeconfig = writeCredentials(directory, server);
    const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(directory, "cache") };
    const kubectl = (args: string[], input = "") => run("kubectl", args, { cwd: directory, input, env });
    const untilServed = (path: string, text = "") =>
      until(path, daemons, () => {
        const { status, stdout } = kubectl(["get", "--request-timeout=5s", "--raw", path]);
        return status === 0 && stdout.includes(text);
      });

    const address = { "secure-port": port, "service-account-issuer": server };
    daemons.push(startDaemon("etcd", ETCD_FLAGS, directory));
    const startApiServer = () => {
      daemons[1] = startDaemon("kube-apiserver", { ...API_SERVER_FLAGS, ...address }, directory);
      return untilServed("/readyz");
    };
    const restartApiServer = async (whileDown?: () => unknown) => {
      await daemons[1].stop();
      try {
        await whileDown?.();
      } finally {
        await startApiServer();
      }
    };
    await startApiServer();
    await untilServed("/api/v1/namespaces/default");
    if (controllers) {
      daemons.push(startDaemon("kube-controller-manager", CONTROLLER_FLAGS, directory));
      await untilServed("/api/v1/namespaces/default/serviceaccounts/default");
      // `admin` is the last role to fill up: it aggregates `edit`, which aggregates `view`.
      await untilServed("/apis/rbac.authorization.k8s.io/v1/clusterroles/admin", "pods/log");
    }
    return { kubeconfig, server, kubectl, restartApiServer, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

async function until(what: string, daemons: readonly Daemon[], isReady: () => boolean) {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!isReady()) {
    await sleep(400);
    if (Date.now() > deadline || daemons.some((daemon) => daemon.hasExited())) {
      const logs = daemons.map((daemon) => daemon.lastWords()).join("\n");
      throw new Error(`The control plane never served ${what}.\n${logs}`);
    }
  }
}
