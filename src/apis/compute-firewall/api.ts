// Between a ComputeFirewall and the Firewall resource of the Compute API.
import type { Sourced } from "../../core/origin.ts";
import {
  childOf,
  definedFields,
  isList,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { ACCOUNT_FIELDS } from "./names.ts";
import { ALL_METADATA } from "./read-rule.ts";

export const API_KIND = "compute#firewall";

const SAME = ["description", "direction", "priority", "disabled"];
const LISTS = ["sourceRanges", "destinationRanges", "sourceTags", "targetTags"];

const API_NAMES: ReadonlyMap<unknown, string> = new Map(
  Object.entries({ allow: "allowed", deny: "denied", protocol: "IPProtocol", networkRef: "network" }),
);

/** A Firewall resource in the shape of a ComputeFirewall. Its origin still leads to the fields as written. */
export function fromApi({ object: resource, origin }: Sourced): Sourced {
  const each = (field: string, change: (item: Value) => Value): Value | undefined => {
    const list = childOf(resource, field);
    return isList(list) ? list.map(change) : list;
  };
  const service = (entry: Value): Value =>
    definedFields({ protocol: childOf(entry, "IPProtocol"), ports: childOf(entry, "ports") });
  const metadata = stringAt(resource, "logConfig", "metadata") ?? ALL_METADATA;
  const spec = definedFields({
    ...Object.fromEntries([...SAME, ...LISTS].map((field) => [field, childOf(resource, field)])),
    ...Object.fromEntries(ACCOUNT_FIELDS.map((field) => [field, each(field, (external) => ({ external }))])),
    networkRef: { external: resource.network ?? "global/networks/default" },
    allow: each("allowed", service),
    deny: each("denied", service),
    logConfig: valueAt(resource, "logConfig", "enable") === true ? { metadata } : undefined,
  });
  const object: ValueMap = { kind: API_KIND, metadata: { name: resource.name ?? "" }, spec };
  return { object, origin: (path: Path) => origin(path.slice(1).map((step) => API_NAMES.get(step) ?? step)) };
}
