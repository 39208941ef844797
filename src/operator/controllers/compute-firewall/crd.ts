import * as z from "zod/mini";
import type { ValueMap } from "../../../core/value.ts";
import { COMPUTE_GROUP } from "../../../apis/compute-firewall/names.ts";
import { STATUS_FIELDS } from "../../conditions.ts";
import { defineCrd } from "../../crd.ts";

const field = <T extends z.ZodMiniType>(type: T, description: string): z.ZodMiniOptional<T> =>
  z.optional(type).check(z.describe(description));

const TEXTS = z.array(z.string());

function reference(kind: string, external: string): z.ZodMiniObject {
  const oneOf = [
    { required: ["name"], not: { required: ["external"] } },
    { required: ["external"], not: { anyOf: [{ required: ["name"] }, { required: ["namespace"] }] } },
  ];
  return z
    .object({
      external: field(z.string(), external),
      name: field(z.string(), `The name of a ${kind}, which must be Ready.`),
      namespace: field(z.string(), `The ${kind}'s namespace, if it is not this object's.`),
    })
    .check(z.meta({ oneOf }));
}

export function firewallCrd(): ValueMap {
  const services = z.array(
    z.object({
      protocol: z
        .string()
        .check(z.describe("tcp, udp, icmp, esp, ah, sctp, ipip, all, or a protocol's number.")),
      ports: field(
        TEXTS,
        'Such as "22" or "8000-8080", for tcp, udp and sctp. None means every port; to lift a limit, write [].',
      ),
    }),
  );
  const accounts = z.array(reference("IAMServiceAccount", "The account's email."));
  const spec = z.object({
    resourceID: field(z.string(), "The rule's name, if it is not the object's. It cannot change."),
    networkRef: reference("ComputeNetwork", "The network's URL, path or name. It cannot change."),
    description: field(z.string(), "Shown with the rule in Google Cloud."),
    direction: field(z.string(), "INGRESS, the default, or EGRESS. It cannot change."),
    priority: field(z.int(), "From 0, the strongest, to 65535; 1000 by default. A deny wins a tie."),
    disabled: field(z.boolean(), "Keeps the rule, without its effect."),
    allow: field(services, "The traffic to allow. A rule has allow or deny, and cannot change between them."),
    deny: field(services, "The traffic to deny."),
    sourceRanges: field(
      TEXTS,
      "IPv4 or IPv6 ranges. An ingress rule that allows requires a source: these, sourceTags or sourceServiceAccounts. Write 0.0.0.0/0 for everyone.",
    ),
    destinationRanges: field(
      TEXTS,
      "IPv4 or IPv6 ranges. None means every address; to lift a limit, write [].",
    ),
    sourceTags: field(
      TEXTS,
      "For ingress: instances with any of these tags match too, whatever their address.",
    ),
    sourceServiceAccounts: field(
      accounts,
      "For ingress: instances that run as one of these match too. Not beside tags.",
    ),
    targetTags: field(
      TEXTS,
      "The rule acts on instances with any of these tags. No target means every instance; to lift a limit, write [].",
    ),
    targetServiceAccounts: field(
      accounts,
      "The rule acts on instances that run as one of these. Not beside tags.",
    ),
    logConfig: field(
      z.object({ metadata: z.string().check(z.describe("INCLUDE_ALL_METADATA or EXCLUDE_ALL_METADATA.")) }),
      "Logs the connections that the rule decides.",
    ),
    enableLogging: field(z.boolean(), "False turns logging off. To turn it on, use logConfig."),
  });
  const status = z.object({
    ...STATUS_FIELDS,
    selfLink: field(z.string(), "The rule's URL."),
    creationTimestamp: field(z.string(), "When the rule was created in Google Cloud."),
    managedRule: field(
      z.string(),
      "The rule that this object manages. It is recorded before the first write.",
    ),
    lastSpec: field(
      z.record(z.string(), z.unknown()),
      "The spec that the rule was last given, with references resolved. A rule that is gone is not made wider than this by omission.",
    ),
  });
  const ready = ".status.conditions[?(@.type=='Ready')]";
  return defineCrd({
    group: COMPUTE_GROUP,
    version: "v1beta1",
    kind: "ComputeFirewall",
    plural: "computefirewalls",
    scope: "Namespaced",
    shortNames: ["gcpcomputefirewall", "gcpcomputefirewalls"],
    categories: ["gcp"],
    columns: [
      { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
      { name: "Ready", type: "string", jsonPath: `${ready}.status` },
      { name: "Status", type: "string", jsonPath: `${ready}.reason` },
      { name: "Status Age", type: "date", jsonPath: `${ready}.lastTransitionTime` },
    ],
    schema: z.object({ spec, status: z.optional(status) }),
  });
}
