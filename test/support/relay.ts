import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/**
 * A network between one client and the API server, for tests to break. It runs in the test's process,
 * so it stands still during `kubectl`: use `clientOf` beside it.
 */
export async function startRelay(kubeconfig: string) {
  const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
  const target = new URL(config.clusters[0].cluster.server);
  const sockets = new Set<Socket>();
  let isBlocked = false;
  const track = (socket: Socket) => {
    sockets.add(socket.setNoDelay());
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };
  const server = createServer((client) => {
    track(client);
    if (isBlocked) return;
    const upstream = track(connect(Number(target.port), target.hostname));
    client.pipe(upstream).pipe(client);
    upstream.on("error", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  config.clusters[0].cluster.server = `https://127.0.0.1:${port}`;
  writeFileSync(`${kubeconfig}-${port}`, JSON.stringify(config));

  const silence = () => sockets.forEach((socket) => socket.unpipe());
  const reset = () => sockets.forEach((socket) => socket.destroy());
  return {
    kubeconfig: `${kubeconfig}-${port}`,
    /** Open connections stay open and carry nothing more. New ones work. */
    silence,
    /** Open connections break. */
    reset,
    /** No connection carries anything, new ones included. */
    block() {
      isBlocked = true;
      silence();
    },
    /** New connections work again. */
    unblock: () => void (isBlocked = false),
    async stop() {
      reset();
      await once(server.close(), "close");
    },
  };
}
