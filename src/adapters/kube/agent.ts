import http from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import { checkServerIdentity, connect, createSecureContext, type ConnectionOptions } from "node:tls";
import { stringAt } from "../../core/value.ts";
import type { Connection } from "./connection.ts";
import type { Credential } from "./credentials.ts";
import { KubeconfigError } from "./errors.ts";
import { hostOf } from "./proxy.ts";
import { openTunnel } from "./tunnel.ts";

/** A pool of kept-alive connections to one server, all with one client certificate. */
export function createAgent(connection: Connection, credential: Credential): http.Agent {
  const server = new URL(connection.server);
  const tls = server.protocol === "https:" ? tlsOptions(connection, credential) : undefined;
  const agent = tls ? new https.Agent({ keepAlive: true, ...tls }) : new http.Agent({ keepAlive: true });
  const { proxy } = connection;
  if (!proxy) return agent;
  return Object.assign(agent, {
    createConnection(_: unknown, done: (error: unknown, socket?: Duplex) => void): void {
      openTunnel(proxy, server).then(
        (socket) => done(null, tls ? connect({ ...tls, host: hostOf(server), socket }) : socket),
        done,
      );
    },
  });
}

function tlsOptions(connection: Connection, { cert, key }: Credential): ConnectionOptions {
  const { fields } = connection.cluster;
  const name = stringAt(fields, "tls-server-name") || hostOf(new URL(connection.server));
  try {
    return {
      // Made once: parsing the keys again for each connection costs more than the handshake.
      secureContext: createSecureContext({ ca: connection.certificateAuthority, cert, key }),
      rejectUnauthorized: fields["insecure-skip-tls-verify"] !== true,
      servername: isIP(name) ? "" : name,
      checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
    };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new KubeconfigError(
      `the client certificate and key of context "${connection.context}" are not a PEM pair (${code})`,
    );
  }
}
