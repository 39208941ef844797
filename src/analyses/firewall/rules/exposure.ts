import type { FirewallRule } from "../../../apis/compute-firewall/model.ts";
import { parseNetwork } from "../../../apis/compute-firewall/names.ts";
import {
  isInternetWide,
  OTHER_SENSITIVE,
  RDP,
  SSH,
  type SensitiveService,
} from "../../../apis/compute-firewall/sensitive.ts";
import { remainder, type Box } from "../../../apis/compute-firewall/traffic/boxes.ts";
import { flowOf } from "../../../apis/compute-firewall/traffic/flow.ts";
import { endsOf, jointEnds, piecesAt, type Ends } from "../../../apis/compute-firewall/traffic/plane.ts";
import { knownAddresses } from "../../../core/addresses.ts";
import { covers, intersect, overlaps, subtract, union, type Intervals } from "../../../core/intervals.ts";
import { listAt, type Path } from "../../../core/value.ts";
import { someOf } from "../../../core/words.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import { describeFlow } from "../../../model/traffic.ts";
import type { NetworkView, PublicOpening } from "./view.ts";

type Views = readonly NetworkView[];

/** What the denies that come before an allow leave of a part of it. */
function admitted({ plane, piece }: PublicOpening, ends: Ends, box: Box): Generator<Box, void> {
  return remainder(
    box,
    piecesAt(plane, ends, box, piece.rank).filter(({ allows }) => !allows),
  );
}

function exposes(opening: PublicOpening, { ports }: SensitiveService): boolean {
  const { box, plane, piece } = opening;
  if (!overlaps(box[2], ports)) return false;
  let sources: Intervals = [];
  for (const part of admitted(opening, endsOf(piece), [box[0], box[1], intersect(box[2], ports)])) {
    sources = union([sources, part[0]]);
    if (isInternetWide(sources, plane.family)) return true;
  }
  return false;
}

function sourcePath({ source }: FirewallRule): Path {
  return listAt(source.object, "spec", "sourceRanges").length > 0
    ? ["spec", "sourceRanges"]
    : ["spec", "allow"];
}

function* exposures(views: Views, services: readonly SensitiveService[], hint: string): Iterable<Violation> {
  for (const { openings } of views) {
    const found = new Map<FirewallRule, { names: Set<string>; targets: Set<string> }>();
    for (const opening of openings.filter(({ box, plane }) => isInternetWide(box[0], plane.family))) {
      for (const { name } of services.filter((service) => exposes(opening, service))) {
        const entry = found.get(opening.rule) ?? { names: new Set(), targets: new Set() };
        entry.names.add(name);
        entry.targets.add(opening.piece.target ?? "every instance");
        found.set(opening.rule, entry);
      }
    }
    for (const [rule, { names, targets }] of found) {
      const message = `${rule.name} opens ${someOf([...names], 5)} on ${someOf([...targets])} to the internet`;
      yield { source: rule.source, path: sourcePath(rule), message, hint };
    }
  }
}

const EFFECTIVE =
  "It is judged on effective traffic, however the rule is spelt and after the denies that override it. The internet means public addresses that add up to at least an IPv4 /8 or an IPv6 /16.";
const USE_IAP =
  "allow only 35.235.240.0/20 and connect through Identity-Aware Proxy, or name your own ranges";

function remoteAccess(service: SensitiveService, port: number, cis: string): Rule<Views> {
  return {
    id: `firewall/open-${service.name.toLowerCase()}`,
    severity: "error",
    title: `${service.name} is open to the internet`,
    explanation: `An ingress rule admits TCP ${port} from the internet. ${EFFECTIVE}`,
    fix: "Allow only Identity-Aware Proxy's range, 35.235.240.0/20, or your own ranges.",
    cis: [`GCP ${cis}`],
    nist: ["SC-7"],
    check: (views) => exposures(views, [service], USE_IAP),
  };
}

export const openSsh = remoteAccess(SSH, 22, "3.6");
export const openRdp = remoteAccess(RDP, 3389, "3.7");

export const openSensitivePort: Rule<Views> = {
  id: "firewall/open-sensitive-port",
  severity: "warning",
  title: "A database or management port is open to the internet",
  explanation: `An ingress rule admits the usual port of one of: ${OTHER_SENSITIVE.map(({ name }) => name).join(", ")}. ${EFFECTIVE}`,
  fix: "List only the ports that are meant to be public, or narrow the sources.",
  nist: ["SC-7"],
  check: (views) =>
    exposures(
      views,
      OTHER_SENSITIVE,
      "list only the ports that are meant to be public, or narrow the sources",
    ),
};

const IAP = knownAddresses("35.235.240.0/20")[4];
const GOOGLE_FRONT = knownAddresses(
  "35.235.240.0/20",
  "35.191.0.0/16",
  "130.211.0.0/22",
  "2600:2d00:1:7::/64",
  "2600:2d00:1:b029::/64",
  "2600:2d00:1:1::/64",
);

function bypassOf(direct: PublicOpening, proxied: PublicOpening): Box | undefined {
  const { plane, piece, box } = direct;
  // Instances that carry the tags of both rules are a guess; those that either rule alone reaches are not.
  const ends = jointEnds({ ...piece, box: proxied.box }, proxied.piece);
  if (!ends || ends.targets.length > 1 || !overlaps(box[2], proxied.box[2])) return undefined;
  const outside: Box = [
    subtract(box[0], GOOGLE_FRONT[plane.family]),
    box[1],
    intersect(box[2], proxied.box[2]),
  ];
  return admitted(direct, ends, outside).next().value ?? undefined;
}

export const iapBypass: Rule<Views> = {
  id: "firewall/iap-bypass",
  severity: "warning",
  title: "A port behind Identity-Aware Proxy can also be reached directly",
  explanation:
    "One rule admits the proxy's range, 35.235.240.0/20, and the same instances accept the same port from public addresses that are neither the proxy's nor Google's health checks.",
  fix: "Remove the other public sources, so that every connection is authenticated.",
  cis: ["GCP 3.10"],
  *check(views) {
    for (const { openings } of views) {
      const proxies = openings.filter(
        ({ box, plane }) => plane.family === 4 && covers(box[0], IAP) && !isInternetWide(box[0], 4),
      );
      const reported = new Set<FirewallRule>();
      for (const [proxied, direct] of proxies.flatMap((proxy) =>
        openings.map((other) => [proxy, other] as const),
      )) {
        const box = reported.has(direct.rule) ? undefined : bypassOf(direct, proxied);
        if (!box) continue;
        reported.add(direct.rule);
        const flow = flowOf(direct.plane, endsOf(direct.piece.target ? direct.piece : proxied.piece), box);
        yield {
          source: direct.rule.source,
          path: sourcePath(direct.rule),
          message: `${direct.rule.name} admits ${describeFlow(flow)}, around Identity-Aware Proxy`,
          hint: "remove the other public sources, so that every connection is authenticated",
          related: [
            {
              source: proxied.rule.source,
              path: sourcePath(proxied.rule),
              message: `${proxied.rule.name} admits the proxy`,
            },
          ],
        };
      }
    }
  },
};

export const defaultNetwork: Rule<Views> = {
  id: "firewall/default-network",
  severity: "warning",
  title: "Firewall rules are attached to the default network",
  explanation:
    "The network named `default` comes with rules that open SSH, RDP and ICMP to the internet, which the sources may not show. It is reported once for each project.",
  fix: "Create a network of your own, and delete the default one.",
  cis: ["GCP 3.1"],
  *check(views) {
    for (const {
      network,
      rules: [first],
    } of views) {
      if (!first || parseNetwork(network).name !== "default") continue;
      const message = `${network} is a default network, which is created with SSH and RDP open`;
      yield {
        source: first.source,
        path: ["spec", "networkRef"],
        message,
        hint: "use a network of your own, and delete this one",
      };
    }
  },
};
