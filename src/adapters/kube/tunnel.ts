// Pools of connections through a proxy, which sees only what TLS leaves visible.
import http from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { unescape } from "node:querystring";
import type { Duplex } from "node:stream";
import { connect, type ConnectionOptions, type SecureContext } from "node:tls";
import { toBase64 } from "../../core/encodings.ts";
import { ConnectionError } from "./errors.ts";
import { hostOf, portOf } from "./proxy.ts";

const HANDSHAKE_TIMEOUT_MS = 10_000;

interface Route {
  readonly proxy: URL;
  readonly server: URL;
  /** For the server, if it speaks TLS. */
  readonly tls: ConnectionOptions | undefined;
}

/** `trust` is for the certificate of an `https` proxy. */
export async function connectAgent(route: Route, trust: SecureContext | undefined): Promise<http.Agent> {
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const { proxy, tls } = route;
  const login = toBase64(`${unescape(proxy.username)}:${unescape(proxy.password)}`);
  // The password goes in a header, since the library prints its URL under DEBUG.
  const agent = new HttpsProxyAgent<"https:">(new URL(proxy.origin), {
    headers: proxy.username ? { "proxy-authorization": `Basic ${login}` } : {},
    secureContext: trust,
    rejectUnauthorized: true,
    keepAlive: true,
    timeout: HANDSHAKE_TIMEOUT_MS,
  });
  const open = agent.connect.bind(agent);
  agent.protocol = route.server.protocol;
  agent.connect = async (request, options) => {
    let status: number | undefined;
    request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => (status = statusCode));
    try {
      // The agent's own TLS options are for the proxy alone.
      const socket = await open(request, { ...options, ...tls });
      if (status === 200) return socket;
    } catch (error) {
      if (status === undefined) throw unreachable(route, error);
    }
    // The library would pass the proxy's answer off as the server's, where a 404 means that an object is gone.
    throw refusal(route, `HTTP status ${status}`);
  };
  return agent;
}

export function socksAgent(route: Route): http.Agent {
  const { server, tls } = route;
  return Object.assign(new (tls ? https : http).Agent({ keepAlive: true }), {
    createConnection(_: unknown, done: (error: unknown, socket?: Duplex) => void): void {
      viaSocks(route).then(
        (socket) => done(null, tls ? connect({ ...tls, host: hostOf(server), socket }) : socket),
        done,
      );
    },
  });
}

/** The proxy resolves the server's name. */
async function viaSocks(route: Route): Promise<Socket> {
  const { SocksClient } = await import("socks");
  const { proxy, server } = route;
  const login = { userId: unescape(proxy.username), password: unescape(proxy.password) };
  try {
    const { socket } = await SocksClient.createConnection({
      command: "connect",
      proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), ...login },
      destination: { host: hostOf(server), port: portOf(server) },
      timeout: HANDSHAKE_TIMEOUT_MS,
    });
    return socket;
  } catch (error) {
    // It is never kept as a cause, since it carries the options with the password.
    const { message } = error as Error;
    throw /socks5/i.test(message) ? refusal(route, message) : unreachable(route, error);
  }
}

function refusal({ proxy, server }: Route, why: string): ConnectionError {
  return new ConnectionError(
    `the proxy ${proxy.host} refused to connect to ${server.host} (${why})`,
    "EPROXY",
  );
}

/** Retries go by Node's codes, which both libraries may give only in words. */
function unreachable({ proxy }: Route, error: unknown): ConnectionError {
  const { code: own, message } = error as NodeJS.ErrnoException;
  const code =
    own ?? /\bE[A-Z_]{4,}\b/.exec(message)?.[0] ?? (/timed out/.test(message) ? "ETIMEDOUT" : "ECONNRESET");
  return new ConnectionError(`cannot reach the proxy ${proxy.host} (${code})`, code);
}
