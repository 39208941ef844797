import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import https from "node:https";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Cluster } from "./cluster.ts";
import { folder } from "./folder.ts";

/** `drop` cuts the connection before the server hears the request; `lose` does so after it has acted. */
type Fault = "drop" | "lose" | "hang" | { status: number; headers?: object; body?: object } | undefined;

export interface Seen {
  method: string;
  url: string;
  headers: Record<string, string>;
  isWrite: boolean;
}

/** A TLS front for a test cluster, on 127.0.0.1, that forwards as its administrator unless told to fail. */
export async function startFaultProxy(cluster: Cluster, decide: (request: Seen) => Fault = () => undefined) {
  const pem = (name: string) => readFileSync(join(dirname(cluster.kubeconfig), name));
  const agent = new https.Agent({
    keepAlive: true,
    ca: pem("ca.crt"),
    cert: pem("admin.crt"),
    key: pem("admin.key"),
  });
  const seen: Seen[] = [];
  const front = https.createServer(
    { cert: pem("server.crt"), key: pem("server.key") },
    (request, response) => {
      const { method, url, headers } = request;
      seen.push({ method, url, headers, isWrite: method !== "GET" && !url.includes("dryRun=All") });
      const fault = decide(seen.at(-1));
      if (fault === "hang") return;
      if (fault === "drop") return void request.socket.destroy();
      if (typeof fault === "object")
        return void response.writeHead(fault.status, { ...fault.headers }).end(JSON.stringify(fault.body));
      const { authorization: _, ...passed } = headers;
      const onward = https.request(cluster.server + url, { method, headers: passed, agent }, (answer) => {
        if (fault !== "lose") return void answer.pipe(response.writeHead(answer.statusCode, answer.headers));
        answer.resume();
        request.socket.destroy();
      });
      request.pipe(onward.on("error", () => request.socket.destroy()));
    },
  );
  let connections = 0;
  front.on("connection", () => connections++);
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    front.close().closeAllConnections();
    agent.destroy();
  });
  const server = `https://127.0.0.1:${front.address().port}`;

  /** Writes a kubeconfig for the proxy, with the given user and further cluster fields. */
  function kubeconfig(user: object = { token: "test-token" }, fields: object = {}) {
    const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
    Object.assign(config.clusters[0].cluster, { server }, fields);
    config.users[0].user = user;
    const path = join(folder(), "kubeconfig");
    writeFileSync(path, JSON.stringify(config));
    return path;
  }
  return { server, seen, kubeconfig, connections: () => connections };
}
