import { createHash } from "node:crypto";
import { object } from "./applying.ts";

/** Leaves on a cluster what release 0.1.0 did for `apply --inventory NS/set`. Each object names its namespace. */
export function applyAsReleased(world, ns, objects) {
  const id = `applyset-${createHash("sha256").update(`set.${ns}.ConfigMap.`).digest("base64url")}-v1`;
  const listed = (names: string[]) => [...new Set(names)].toSorted().join();
  const groupKind = ({ apiVersion, kind }) => [kind, ...apiVersion.split("/").slice(0, -1)].join(".");
  const others = objects.map(({ metadata }) => metadata.namespace).filter((each) => each && each !== ns);
  const inventory = object("v1", "ConfigMap", `${ns}/set`);
  inventory.metadata.labels = { "applyset.kubernetes.io/id": id };
  inventory.metadata.annotations = {
    "applyset.kubernetes.io/tooling": "fleetward/v0.1.0",
    "applyset.kubernetes.io/contains-group-kinds": listed(objects.map(groupKind)),
    "applyset.kubernetes.io/additional-namespaces": listed(others),
  };
  world.kubectl(["create", "--field-manager=fleetward"], inventory);
  const labels = { "applyset.kubernetes.io/part-of": id };
  const items = objects.map((each) => ({ ...each, metadata: { ...each.metadata, labels } }));
  world.kubectl(["apply", "--server-side", "--field-manager=fleetward"], {
    apiVersion: "v1",
    kind: "List",
    items,
  });
}
