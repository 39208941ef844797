import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const team = (index) => ({
  priority: 500 + ((index * 37) % 1000),
  sourceRanges: [
    `10.${index % 200}.${(index * 7) % 256}.0/24`,
    `172.${16 + (index % 16)}.${index % 251}.0/24`,
  ],
  ...(index % 5 === 0 && { sourceTags: [`tier-${index % 23}`] }),
  ...(index % 4 > 0 && { targetTags: [`app-${index % 97}`, `tier-${index % 23}`] }),
  [index % 6 ? "allow" : "deny"]: [
    { protocol: "tcp", ports: [`${1000 + (index % 500)}-${1040 + (index % 500)}`] },
  ],
});

/** Each is narrow on one axis and crosses all the slabs of the other two: the worst case for cutting boxes. */
function slab(index) {
  const range = `10.${Math.floor(index / 256)}.${index % 256}.0/24`;
  return {
    priority: 100 + index,
    sourceRanges: [index % 3 === 0 ? range : "10.0.0.0/8"],
    destinationRanges: [index % 3 === 1 ? range : "10.0.0.0/8"],
    [index % 2 ? "allow" : "deny"]: [
      { protocol: "tcp", ports: [index % 3 === 2 ? String(index) : "0-65535"] },
    ],
  };
}

const SHAPES = { teams: team, slabs: slab };

/** One network's rules. The last of every hundred repeats its neighbour, and so is shadowed. */
export function writeFirewalls(folder, count, { shape = "teams", disabled = false } = {}) {
  const documents = Array.from({ length: count }, (_, index) => {
    const isCopy = index % 100 === 99;
    return JSON.stringify({
      apiVersion: "compute.cnrm.cloud.google.com/v1beta1",
      kind: "ComputeFirewall",
      metadata: { name: `${isCopy ? "copy" : "rule"}-${index}`, namespace: "network" },
      spec: {
        networkRef: { external: "projects/host/global/networks/main" },
        disabled,
        ...SHAPES[shape](index - isCopy),
      },
    });
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "rules.yaml"), `${documents.join("\n---\n")}\n`);
}
