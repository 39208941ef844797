// Gatekeeper and Kyverno report violations in their own ways. An expander adds an `inform`
// ConfigurationPolicy that watches those reports, so that violations show in the policy's status.
import { identityOf, type Identity } from "../../core/identity.ts";
import { causedBy, type Sourced } from "../../core/origin.ts";
import type { ValueMap } from "../../core/value.ts";
import { POLICY_API } from "./api.ts";
import { CONSTRAINT_GROUP } from "./classify.ts";
import type { PolicySettings } from "./settings.ts";

interface Watch {
  readonly name: string;
  readonly complianceType: "musthave" | "mustnothave";
  readonly definitions: readonly ValueMap[];
}

const KYVERNO_CEL_KIND = /^(Namespaced)?(Validating|Mutating|Generating|ImageValidating)Policy$/;

function gatekeeperWatches({ apiVersion, kind, name }: Identity): Watch[] {
  if (apiVersion !== `${CONSTRAINT_GROUP}/v1beta1` || !kind || !name) return [];
  const annotations = {
    constraint_action: "deny",
    constraint_kind: kind,
    constraint_name: name,
    event_type: "violation",
  };
  return [
    {
      name: `inform-gatekeeper-audit-${name}`,
      complianceType: "musthave",
      definitions: [{ apiVersion, kind, metadata: { name }, status: { totalViolations: 0 } }],
    },
    {
      name: `inform-gatekeeper-admission-${name}`,
      complianceType: "mustnothave",
      // At the top level, not under metadata: that is where upstream puts them.
      definitions: [{ apiVersion: "v1", kind: "Event", annotations }],
    },
  ];
}

function kyvernoWatches({ apiVersion, kind, name }: Identity): Watch[] {
  const isClassic = apiVersion === "kyverno.io/v1" && (kind === "ClusterPolicy" || kind === "Policy");
  const isCel = apiVersion === "policies.kyverno.io/v1" && KYVERNO_CEL_KIND.test(kind);
  if (!name || !(isClassic || isCel)) return [];
  const definitions = ["ClusterPolicyReport", "PolicyReport"].map((report) => ({
    apiVersion: "wgpolicyk8s.io/v1alpha2",
    kind: report,
    results: [{ policy: name, result: "fail" }],
  }));
  return [{ name: `inform-kyverno-${name}`, complianceType: "mustnothave", definitions }];
}

/** The added ConfigurationPolicies for one entry's objects: Gatekeeper's first, then Kyverno's. */
export function expandEntry(objects: readonly Sourced[], settings: PolicySettings): Sourced[] {
  const gatekeeper: Sourced[] = [];
  const kyverno: Sourced[] = [];
  for (const { object, origin } of objects) {
    const identity = identityOf(object);
    const inform = (watch: Watch): Sourced => ({
      object: informPolicy(watch, settings.template.severity),
      origin: causedBy(origin),
    });
    if (settings.informGatekeeperPolicies) gatekeeper.push(...gatekeeperWatches(identity).map(inform));
    if (settings.informKyvernoPolicies) kyverno.push(...kyvernoWatches(identity).map(inform));
  }
  return gatekeeper.concat(kyverno);
}

function informPolicy({ name, complianceType, definitions }: Watch, severity: string): ValueMap {
  return {
    apiVersion: POLICY_API,
    kind: "ConfigurationPolicy",
    metadata: { name },
    spec: {
      namespaceSelector: { exclude: ["kube-*"], include: ["*"] },
      "object-templates": definitions.map((objectDefinition) => ({ complianceType, objectDefinition })),
      remediationAction: "inform",
      severity,
    },
  };
}
