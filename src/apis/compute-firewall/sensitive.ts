import { INTERNET, type Family } from "../../core/addresses.ts";
import {
  fromSpans,
  intersect,
  overlaps,
  sizeOf,
  type Interval,
  type Intervals,
} from "../../core/intervals.ts";
import { parseService } from "./services.ts";

export interface SensitiveService {
  readonly name: string;
  readonly ports: Intervals;
}

function service(name: string, ...ports: readonly string[]): SensitiveService {
  return { name, ports: fromSpans(ports.map((text) => parseService(text) as Interval)) };
}

export const SSH = service("SSH", "tcp/22");
export const RDP = service("RDP", "tcp/3389");

/** Remote control, data stores and cluster internals: none is meant to face the internet. */
export const OTHER_SENSITIVE: readonly SensitiveService[] = [
  service("FTP", "tcp/20-21"),
  service("Telnet", "tcp/23"),
  service("RPC", "tcp/111", "udp/111", "tcp/135"),
  service("SMB", "tcp/139", "tcp/445"),
  service("SNMP", "udp/161"),
  service("LDAP", "tcp/389"),
  service("SQL Server", "tcp/1433"),
  service("Oracle", "tcp/1521"),
  service("NFS", "tcp/2049"),
  service("Docker", "tcp/2375-2376"),
  service("etcd", "tcp/2379-2380"),
  service("MySQL", "tcp/3306"),
  service("PostgreSQL", "tcp/5432"),
  service("VNC", "tcp/5900"),
  service("WinRM", "tcp/5985-5986"),
  service("Redis", "tcp/6379"),
  service("Cassandra", "tcp/9042"),
  service("Elasticsearch", "tcp/9200", "tcp/9300"),
  service("kubelet", "tcp/10250", "tcp/10255"),
  service("Memcached", "tcp/11211", "udp/11211"),
  service("MongoDB", "tcp/27017-27019"),
];

export function sensitiveAmong(services: Intervals): string[] {
  return [SSH, RDP, ...OTHER_SENSITIVE]
    .filter(({ ports }) => overlaps(ports, services))
    .map(({ name }) => name);
}

/** A /8 of IPv4 or a /16 of IPv6: more than an office, a partner or a proxy has. */
const BROAD = { 4: 1n << 24n, 6: 1n << 112n } as const;

export function isInternetWide(addresses: Intervals, family: Family): boolean {
  return sizeOf(intersect(addresses, INTERNET[family])) >= BROAD[family];
}
