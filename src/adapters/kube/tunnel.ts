import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, isIP, type Socket } from "node:net";
import { unescape } from "node:querystring";
import type { SecureContext } from "node:tls";
import { toBase64 } from "../../core/encodings.ts";
import { ConnectionError } from "./errors.ts";
import { hostOf, portOf } from "./proxy.ts";

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** Opens a connection to `server` through a proxy, which sees only what TLS leaves visible. */
export async function openTunnel(proxy: URL, server: URL, trust?: SecureContext): Promise<Socket> {
  const signal = AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS);
  try {
    return await (proxy.protocol.startsWith("socks") ? viaSocks : viaConnect)(proxy, server, signal, trust);
  } catch (error) {
    if (error instanceof ConnectionError) throw error;
    const code = signal.aborted ? "ETIMEDOUT" : ((error as NodeJS.ErrnoException).code ?? "");
    throw new ConnectionError(`cannot reach the proxy ${proxy.host} (${code})`, code);
  }
}

function refusal(proxy: URL, server: URL, why: string): ConnectionError {
  return new ConnectionError(
    `the proxy ${proxy.host} refused to connect to ${server.host} (${why})`,
    "EPROXY",
  );
}

async function viaConnect(
  proxy: URL,
  server: URL,
  signal: AbortSignal,
  secureContext?: SecureContext,
): Promise<Socket> {
  const target = `${server.hostname}:${portOf(server)}`;
  const login = toBase64(`${unescape(proxy.username)}:${unescape(proxy.password)}`);
  const host = hostOf(proxy);
  const request = (proxy.protocol === "https:" ? https : http).request({
    host,
    port: portOf(proxy),
    // Otherwise the proxy's certificate would be checked against the Host header.
    servername: isIP(host) ? "" : host,
    ...{ secureContext },
    method: "CONNECT",
    path: target,
    agent: false,
    headers: { host: target, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) },
  });
  try {
    const answer = await once(request.end(), "connect", { signal });
    const [{ statusCode }, socket] = answer as [http.IncomingMessage, Socket];
    if (statusCode === 200) return socket;
    socket.destroy();
    throw refusal(proxy, server, `HTTP status ${statusCode}`);
  } catch (error) {
    request.on("error", () => {}).destroy();
    throw error;
  }
}

/** RFC 1928, with the password login of RFC 1929. The proxy resolves the name. */
async function viaSocks(proxy: URL, server: URL, signal: AbortSignal): Promise<Socket> {
  const socket = connect(portOf(proxy), hostOf(proxy));
  const counted = (text: string): number[] => [Buffer.byteLength(text), ...Buffer.from(text)];
  async function read(size: number): Promise<Buffer> {
    for (;;) {
      const bytes = socket.read(size) as Buffer | null;
      if (bytes?.length === size) return bytes;
      if (bytes || socket.readableEnded) throw refusal(proxy, server, "it hung up");
      await once(socket, "readable", { signal });
    }
  }
  async function exchange(bytes: readonly number[], size: number): Promise<Buffer> {
    socket.write(Buffer.from(bytes));
    return read(size);
  }
  try {
    const [, method] = await exchange(proxy.username ? [5, 2, 0, 2] : [5, 1, 0], 2);
    const login = [1, ...counted(unescape(proxy.username)), ...counted(unescape(proxy.password))];
    const isLetIn = method === 0 || (method === 2 && (await exchange(login, 2))[1] === 0);
    if (!isLetIn) throw refusal(proxy, server, "the login failed");
    const port = portOf(server);
    const wish = [5, 1, 0, 3, ...counted(hostOf(server)), port >> 8, port & 0xff];
    const [, reply, , addressType, firstByte = 0] = await exchange(wish, 5);
    if (reply !== 0) throw refusal(proxy, server, `SOCKS reply ${reply}`);
    // The rest of the proxy's own address, and its port.
    await read((addressType === 1 ? 3 : addressType === 4 ? 15 : firstByte) + 2);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
