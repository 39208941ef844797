import http from "node:http";
import https from "node:https";
import { isIP } from "node:net";
import { checkServerIdentity, type ConnectionOptions, type SecureContext } from "node:tls";
import { stringAt } from "../../core/value.ts";
import type { Connection } from "./connection.ts";
import type { Credential } from "./credentials.ts";
import { KubeconfigError } from "./errors.ts";
import { hostOf } from "./proxy.ts";
import { certificatesIn, systemAuthorities, trusting, trustingSystem } from "./trust.ts";
import { connectAgent, socksAgent } from "./tunnel.ts";

/** A pool of kept-alive connections to one server, all with one client certificate. */
export async function createAgent(connection: Connection, credential: Credential): Promise<http.Agent> {
  const { proxy } = connection;
  const server = new URL(connection.server);
  const tls = server.protocol === "https:" ? tlsOptions(connection, credential) : undefined;
  if (!proxy) return new (tls ? https : http).Agent({ keepAlive: true, ...tls });
  const route = { proxy, server, tls };
  if (proxy.protocol.startsWith("socks")) return socksAgent(route);
  return connectAgent(route, proxy.protocol === "https:" ? proxyContext(connection) : undefined);
}

function tlsOptions(connection: Connection, credential: Credential): ConnectionOptions {
  const { fields } = connection.cluster;
  const name = stringAt(fields, "tls-server-name") || hostOf(new URL(connection.server));
  return {
    // Made once: parsing the keys again for each connection costs more than the handshake.
    secureContext: serverContext(connection, credential),
    rejectUnauthorized: fields["insecure-skip-tls-verify"] !== true,
    servername: isIP(name) ? "" : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  };
}

/** A named authority is the only one: no public one may vouch for a private cluster. */
function serverContext(connection: Connection, { cert, key }: Credential): SecureContext {
  const named = namedAuthorities(connection);
  if (!named && !cert) return trustingSystem(connection.env);
  try {
    return trusting(named ?? systemAuthorities(connection.env), { cert, key });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new KubeconfigError(
      `the client certificate and key of context "${connection.context}" are not a PEM pair (${code})`,
    );
  }
}

/**
 * kubectl checks a proxy against the cluster's authority, if one is named. A company's proxy seldom has such
 * a certificate, so the system's store counts too. The proxy is never shown the client certificate.
 */
function proxyContext(connection: Connection): SecureContext {
  const named = namedAuthorities(connection);
  return named ? trusting([...named, ...systemAuthorities(connection.env)]) : trustingSystem(connection.env);
}

function namedAuthorities({ certificateAuthority, context }: Connection): string[] | undefined {
  const listed = certificateAuthority && certificatesIn(certificateAuthority.toString("latin1"));
  if (listed?.length === 0)
    throw new KubeconfigError(`the certificate authority of context "${context}" holds no PEM certificate`);
  return listed;
}
