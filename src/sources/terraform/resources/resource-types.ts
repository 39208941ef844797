import { policyGap } from "../../../apis/compute-firewall/policies.ts";
import { positionOf } from "../../../languages/hcl/values/place.ts";
import { mapType, STRING } from "../../../languages/hcl/values/types.ts";
import { stringValue } from "../../../languages/hcl/values/value.ts";
import { rendered } from "../../../model/rendered.ts";
import { DOCUMENT_SOURCES } from "./documents.ts";
import { EDITS } from "./edits.ts";
import { GOOGLE_FIREWALL, GOOGLE_NETWORK } from "./google-firewall.ts";
import { KUBECTL_MANIFEST } from "./kubectl-manifest.ts";
import { KUBERNETES_MANIFEST } from "./kubernetes-manifest.ts";
import type { OpenGap } from "./outcome.ts";
import { partialSchema, type ResourceType } from "./schema.ts";
import { AS_MANIFEST } from "./typed/mapping.ts";
import { typedResource } from "./typed/resources.ts";

/** Every attribute is unknown, and no argument is ever evaluated. */
const FOREIGN: ResourceType = { schema: partialSchema({}) };

/** Its name and namespace stay known, since other objects often refer to them. */
const OTHER_TYPED: ResourceType = {
  schema: partialSchema({
    metadata: {
      schema: partialSchema({
        name: { type: STRING, computed: true },
        namespace: { type: STRING, default: stringValue("default") },
        labels: { type: mapType(STRING) },
        annotations: { type: mapType(STRING) },
        uid: { type: STRING, computed: true },
      }),
    },
  }),
  omission: {
    reason: "is a Kubernetes resource that fleetward has no mapping for",
    fix: AS_MANIFEST,
    cause: "unsupported",
  },
};

const OTHER_PROVIDER: ResourceType = {
  ...FOREIGN,
  omission: {
    reason: "applies objects through a provider that fleetward does not read",
    fix: AS_MANIFEST,
    cause: "unsupported",
  },
};

const HELM_RELEASE: ResourceType = {
  schema: partialSchema({ name: { type: STRING }, namespace: { type: STRING, computed: true } }),
  omission: {
    reason: "installs a Helm chart, which may hold any objects",
    fix: "give fleetward the output of `helm template` as well, and accept the gap with --allow-partial",
    cause: "unsupported",
  },
};

/** One row for each type that is understood. Data sources are listed as `data.TYPE`. */
const TYPES = new Map<string, ResourceType>([
  ["kubectl_manifest", KUBECTL_MANIFEST],
  ["kubernetes_manifest", KUBERNETES_MANIFEST],
  ...Object.entries(EDITS),
  ...Object.entries(DOCUMENT_SOURCES).map(([name, type]) => [`data.${name}`, type] as const),
  ["google_compute_firewall", GOOGLE_FIREWALL],
  ["google_compute_network", GOOGLE_NETWORK],
  ["data.google_compute_network", GOOGLE_NETWORK],
  ["helm_release", HELM_RELEASE],
  ["kustomization_resource", OTHER_PROVIDER],
  ["k8s_manifest", OTHER_PROVIDER],
  ["flux_bootstrap_git", OTHER_PROVIDER],
  ["helmfile_release_set", OTHER_PROVIDER],
  // These two ask the server for something, and leave no object behind.
  ["kubernetes_token_request_v1", FOREIGN],
  ["kubectl_server_version", FOREIGN],
]);

const FIREWALL_POLICY: ResourceType = {
  ...FOREIGN,
  isCloud: true,
  render({ address, at, basis }) {
    const gap: OpenGap = { ...policyGap(address, positionOf(at)), settle: () => ({ basis: basis?.() }) };
    return rendered({ gaps: [gap] });
  },
};

export function resourceType(name: string): ResourceType {
  if (/^google_compute_(\w*firewall_policy|organization_security_policy)/.test(name)) return FIREWALL_POLICY;
  const known =
    TYPES.get(name) ??
    (name.startsWith("kubernetes_") ? typedResource(name.replace("kubernetes_", "")) : undefined);
  if (known) TYPES.set(name, known);
  return known ?? (/^(kubernetes|kubectl)_/.test(name) ? OTHER_TYPED : FOREIGN);
}

/** Whether a resource of this type gives objects or firewall rules. No other is evaluated unless referred to. */
export function holdsObjects({ render, omission }: ResourceType): boolean {
  return render !== undefined || omission !== undefined;
}
