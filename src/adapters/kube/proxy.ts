import { BlockList, isIP } from "node:net";
import type { Environment } from "../programs.ts";
import { KubeconfigError } from "./errors.ts";

/** The proxy on the way to a server: the kubeconfig's, or else the environment's, by Go's rules. */
export function proxyFor(server: URL, configured: string | undefined, env: Environment): URL | undefined {
  const variable = server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const written = configured || (isExempt(server, env) ? "" : env[variable] || env[variable.toLowerCase()]);
  if (!written) return undefined;
  const address = written.includes("://") ? written : `http://${written}`;
  if (/^(https?|socks5h?):/i.test(address) && URL.canParse(address)) return new URL(address);
  // The value is not shown, since it may hold a password.
  throw new KubeconfigError(`${configured ? "proxy-url" : variable} must be an http, https or socks5 URL`);
}

/** A URL's host as sockets want it, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[(.*)\]$/, "$1");
}

export function portOf({ port, protocol }: URL): number {
  return Number(port) || ({ "https:": 443, "http:": 80 }[protocol] ?? 1080);
}

function isExempt(server: URL, env: Environment): boolean {
  const listed = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  const patterns = ["127.0.0.0/8", "::1", ...listed.map((pattern) => pattern.trim()).filter(Boolean)];
  return server.hostname === "localhost" || patterns.some((pattern) => matches(pattern, server));
}

function matches(pattern: string, server: URL): boolean {
  const host = hostOf(server);
  if (pattern === "*") return true;
  if (pattern.includes("/")) return isInRange(host, pattern);
  const [, name = pattern, port] = isIP(pattern) ? [] : (/^\[?(.*?)\]?:(\d+)$/.exec(pattern) ?? []);
  if (port !== undefined && Number(port) !== portOf(server)) return false;
  const domain = name.replace(/^\*\./, ".");
  return host === domain || (!isIP(host) && host.endsWith(domain.startsWith(".") ? domain : `.${domain}`));
}

function isInRange(host: string, range: string): boolean {
  const [network = "", bits = ""] = range.split("/");
  const version = isIP(network);
  if (!version || isIP(host) !== version || !/^\d+$/.test(bits)) return false;
  if (Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}
