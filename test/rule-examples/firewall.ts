import { at, manifests, object, withFiles } from "../support/rule-examples.ts";

const MAIN = "projects/host/global/networks/main";
const ports = (port) => `[{protocol: tcp, ports: ["${port}"]}]`;

/** A rule that admits HTTPS from a private range, but for the given fields. An undefined one is left out. */
function rule(name, fields = {}) {
  const spec = {
    networkRef: `{external: ${MAIN}}`,
    sourceRanges: "[10.0.0.0/8]",
    allow: ports(443),
    ...fields,
  };
  const lines = Object.entries(spec).flatMap(([key, value]) => (value ? `  ${key}: ${value}` : []));
  return object("compute.cnrm.cloud.google.com/v1beta1", "ComputeFirewall", `net/${name}`, "spec:", ...lines);
}

const one = (fields) => manifests(rule("web", fields));
const open = (port) => at("0.0.0.0/0", one({ sourceRanges: "[0.0.0.0/0]", allow: ports(`«${port}→443»`) }));
const listed = (fields) => `[{
  "kind": "compute#firewall", "name": "web", "network": "https://www.googleapis.com/compute/v1/${MAIN}",
  "allowed": [{"IPProtocol": "tcp", "ports": ["443"]}],
  ${fields}
}]`;
const tags = (count) => Array.from({ length: count }, (_, i) => `t${i}`).join(", ");

export const EXAMPLES = {
  "firewall/contested-rule": at(
    "name: second",
    manifests(rule("web"), rule("second", { resourceID: "«web→second»", allow: ports(80) })),
  ),
  "firewall/default-network": one({ networkRef: "{name: «default→main»}" }),
  "firewall/drifted-rule": at(
    "name: web",
    withFiles({ "live.json": listed('"sourceRanges": ["10.0.0.0/«9→8»"]') }, one({})),
    "all.yaml",
  ),
  "firewall/empty-source": one({ sourceRanges: "[«→10.0.0.0/8»]" }),
  "firewall/host-bits": one({ sourceRanges: "[10.1.0.0/«8→16»]" }),
  "firewall/iap-bypass": manifests(
    rule("proxy", { sourceRanges: "[35.235.240.0/20]", allow: ports(22) }),
    rule("direct", { sourceRanges: "[«203.0.113.7→10.0.113.7»]", allow: ports(22) }),
  ),
  "firewall/invalid-annotation": manifests(
    rule("web").replace(
      "namespace: net",
      "$&, annotations: {cnrm.cloud.google.com/deletion-policy: «abandom→abandon»}",
    ),
  ),
  "firewall/invalid-name": manifests(rule("«web.v2→web-v2»")),
  "firewall/invalid-range": one({ sourceRanges: "[10.0.0.0/«33→32»]" }),
  "firewall/invalid-rule": one({ priority: "«65536→65534»" }),
  "firewall/invalid-selector": one({ targetTags: "[«Web→web»]" }),
  "firewall/invalid-service": one({ allow: ports("«65536→65535»") }),
  "firewall/last-priority": one({ priority: "«65535→65534»" }),
  "firewall/no-source": at(
    "spec:",
    one({ sourceRanges: undefined, "«description→sourceRanges»": "«web→[0.0.0.0/0]»" }),
  ),
  "firewall/not-analysed": {
    files: {
      "live.json": `{"kind": "compute#firewallList",\n«"nextPageToken": "x",→»\n"items": ${listed('"sourceRanges": ["10.0.0.0/8"]')}}`,
    },
  },
  "firewall/open-rdp": open(3389),
  "firewall/open-sensitive-port": open(5432),
  "firewall/open-ssh": open(22),
  "firewall/redundant-rule": at(
    "name: narrow",
    manifests(rule("narrow", { priority: "1", sourceRanges: "[«10→172».16.0.0/16]" }), rule("wide")),
  ),
  "firewall/shadowed-rule": at(
    "name: web",
    manifests(
      rule("block", { priority: "«1000→1001»", allow: undefined, deny: "[{protocol: all}]" }),
      rule("web"),
    ),
  ),
  "firewall/too-many": one({ targetTags: `[${tags(70)}«, more→»]` }),
  "firewall/wrong-type": { files: { "live.json": listed('"sourceRanges": «"10.0.0.0/8"→["10.0.0.0/8"]»') } },
};
