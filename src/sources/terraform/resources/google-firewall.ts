// google_compute_firewall, given the shape of a ComputeFirewall. It is analysed, and sent to no cluster.
import { ACCOUNT_FIELDS } from "../../../apis/compute-firewall/names.ts";
import { extentOf } from "../../../core/extent.ts";
import { definedFields, type Value, type ValueMap } from "../../../core/value.ts";
import { basisOf } from "../../../languages/hcl/evaluate/basis.ts";
import { originOf, toData } from "../../../languages/hcl/values/data.ts";
import { positionOf } from "../../../languages/hcl/values/place.ts";
import { BOOL, listType, NUMBER, STRING } from "../../../languages/hcl/values/types.ts";
import {
  firstUnknown,
  holdsSensitive,
  isSequence,
  unknownValue,
  type HclValue,
  type Mapping,
  type UnknownCause,
} from "../../../languages/hcl/values/value.ts";
import { gapAt, type Unseen } from "../../../model/gap.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import { changeEntries, toFields } from "./fields.ts";
import { fieldGaps, knownPart, type Hole } from "./known-parts.ts";
import { unresolved, type OpenGap } from "./outcome.ts";
import { argumentOf, schemaOf, TUNING, type Instance, type ResourceType } from "./schema.ts";

const ANY_RULE = { group: "", kind: "google_compute_firewall" };

const TEXTS = listType(STRING);
const SERVICE = schemaOf({
  protocol: { type: STRING, required: true, field: "protocol" },
  ports: { type: TEXTS, field: "ports" },
});
const COMPUTED = { type: STRING, computed: true };

const SCHEMA = schemaOf({
  name: { type: STRING, required: true },
  network: { type: STRING, required: true },
  project: COMPUTED,
  description: { type: STRING },
  direction: { ...COMPUTED, field: "direction" },
  priority: { type: NUMBER, field: "priority" },
  disabled: { type: BOOL, field: "disabled" },
  source_ranges: { type: TEXTS, field: "sourceRanges" },
  destination_ranges: { type: TEXTS, computed: true, field: "destinationRanges" },
  source_tags: { type: TEXTS, field: "sourceTags" },
  target_tags: { type: TEXTS, field: "targetTags" },
  source_service_accounts: { type: TEXTS, field: "sourceServiceAccounts" },
  target_service_accounts: { type: TEXTS, field: "targetServiceAccounts" },
  allow: { schema: SERVICE, field: "allow" },
  deny: { schema: SERVICE, field: "deny" },
  log_config: {
    schema: schemaOf({ metadata: { type: STRING, required: true, field: "metadata" } }),
    single: true,
    field: "logConfig",
  },
  enable_logging: { type: BOOL, computed: true },
  deletion_policy: COMPUTED,
  id: COMPUTED,
  self_link: COMPUTED,
  creation_timestamp: COMPUTED,
  params: TUNING,
  timeouts: TUNING,
});

export const GOOGLE_FIREWALL: ResourceType = { schema: SCHEMA, isCloud: true, extent: ANY_RULE, render };

/** A value that is unknown as text, but known to be the link of this network. */
interface NetworkCause extends UnknownCause {
  readonly network: string;
}

/** Only so that rules which refer to one network by `name`, `id` and `self_link` end up together. */
export const GOOGLE_NETWORK: ResourceType = {
  schema: {
    ...schemaOf({ name: { type: STRING }, project: COMPUTED, id: COMPUTED, self_link: COMPUTED }),
    partial: true,
  },
  derive({ address, values }) {
    const [name, project] = ["name", "project"].map((key) =>
      standIn(argumentOf(values, key), `${address}.${key}`),
    );
    const network = project ? `projects/${project}/global/networks/${name}` : (name ?? address);
    const link = (key: string): HclValue => {
      const cause: NetworkCause = {
        address: `${address}.${key}`,
        reason: "is known only after apply",
        network,
      };
      return unknownValue(cause, STRING);
    };
    return { id: link("id"), self_link: link("self_link") };
  },
};

/** A string's text, or else something in angle brackets that stands for it throughout the module. */
function standIn(value: HclValue, address: string): string | undefined {
  if (value.kind === "null") return undefined;
  if (value.kind === "string" && !value.sensitive) return value.value;
  if (value.kind !== "unknown") return `<${address}>`;
  if ("network" in value.cause) return (value.cause as NetworkCause).network;
  // Any other cause may be only a part of the text, which different names can share.
  const isWhole = /\.(project|project_id|network|(network|vpc)_(id|name|self_link))$/.test(
    value.cause.address,
  );
  return `<${isWhole ? value.cause.address.replace(/_(id|name|self_link)$/, "") : address}>`;
}

/** An account that this module makes has no email yet, but rules can still be compared by it. */
function accountReference(value: HclValue): Value | undefined {
  if (value.kind !== "unknown") return { external: toData(value) };
  const name = /^(.*google_service_account\..+)\.email$/.exec(value.cause.address)?.[1];
  return name === undefined ? undefined : { namespace: "terraform", name };
}

function readAccounts(fields: Mapping, field: string): Value[] | undefined {
  const list = argumentOf(fields, field);
  const references = isSequence(list) ? list.items.map(accountReference) : [undefined];
  return references.every((reference) => reference !== undefined) ? references : undefined;
}

const SOURCE_FIELDS = ["sourceRanges", "sourceTags", "sourceServiceAccounts"];

/** A rule's fields as far as they are known, if that is enough to judge it. The rest goes to `holes`. */
function knownSpec(fields: Mapping, holes: Hole[]): ValueMap | undefined {
  const accounts = definedFields(
    Object.fromEntries(ACCOUNT_FIELDS.map((field) => [field, readAccounts(fields, field)])),
  );
  const others = changeEntries(fields, (value, key) => {
    if (!ACCOUNT_FIELDS.includes(key)) return value;
    const unknown = key in accounts ? undefined : firstUnknown(value);
    return unknown && { ...unknown, basis: () => basisOf(value), outline: undefined };
  });
  // Without its ports, a protocol would stand for all of them.
  const known = knownPart(others, ["spec"], { holes, isAtomic: (path) => path.length > 1 });
  const spec: Record<string, Value> = { ...(known && (toData(known) as ValueMap)), ...accounts };
  for (const { path, cause } of holes) {
    const field = String(path[1]);
    if (field in spec || field === "logConfig") continue;
    // What a rule may open is worth a finding. What it may close must not pass for closed.
    if (!spec.allow) return undefined;
    const name = `unknown-${cause.address.toLowerCase().replace(/[^a-z\d]+/g, "-")}`
      .slice(0, 63)
      .replace(/-$/, "");
    if (field === "targetTags") spec[field] = [name];
    else if (field === "targetServiceAccounts") spec[field] = [{ namespace: "terraform", name }];
    else if (!canLack(field, spec)) return undefined;
  }
  return spec;
}

function canLack(field: string, spec: ValueMap): boolean {
  if (SOURCE_FIELDS.includes(field)) return SOURCE_FIELDS.some((other) => other in spec);
  return field === "priority" || field === "disabled";
}

const SENSITIVE = {
  address: "one of its arguments",
  reason: "is sensitive",
  fix: "wrap it in nonsensitive() to have it analysed",
};

function render(instance: Instance): Rendered {
  const { address, at, values } = instance;
  const fields = toFields(values, SCHEMA);
  const holes: Hole[] = [];
  const spec = holdsSensitive(fields) ? undefined : knownSpec(fields, holes);
  const settle = (): Partial<Unseen> => ({ basis: instance.basis?.() });
  if (!spec) {
    const gap: OpenGap = {
      ...unresolved(address, holes[0]?.cause ?? SENSITIVE, at),
      mayHide: [ANY_RULE],
      settle,
    };
    return rendered({ gaps: [gap] });
  }
  const text = (key: string): string | undefined => standIn(argumentOf(values, key), `${address}.${key}`);
  const [network = "", project] = [text("network"), text("project")];
  const object: ValueMap = {
    kind: "google_compute_firewall",
    metadata: {
      name: text("name") ?? "",
      annotations: definedFields({ "cnrm.cloud.google.com/project-id": project }),
    },
    spec: { ...spec, networkRef: { external: network } },
  };
  const [inSpec, inBlock] = [originOf(fields, at), originOf(values, at)];
  const origin: Rendered["objects"][number]["origin"] = ([top, ...path]) => {
    if (top === "metadata") return inBlock(["name"]);
    return path[0] === "networkRef" ? inBlock(["network"]) : path.length > 0 ? inSpec(path) : positionOf(at);
  };
  const alone = {
    rule: "firewall/not-analysed",
    message: `the network of ${address} is not known, so the rule is judged without the network's other rules`,
    hint: "refer to a google_compute_network, or pass the network in through a variable",
  };
  const gaps = fieldGaps(holes, (path) => extentOf(object, path), instance);
  if (network === `<${address}.network>`)
    gaps.push({ ...gapAt(inBlock(["network"]), alone, { cause: "unset", mayHide: [ANY_RULE] }), settle });
  return rendered({ objects: [{ object, origin }], gaps });
}
