// Inheritance. Values flow from the defaults to a policy to a manifest entry, and replace rather than
// merge. What counts as "not set" differs by field, as it does upstream: `||` lets an empty string
// inherit, `??` lets only null do so, and a test for undefined lets null clear the value.
import { DEFAULT_CONTROLS } from "../../apis/ocm/controls.ts";
import { definedFields, type ValueMap } from "../../core/value.ts";
import { POLICY_API } from "./api.ts";
import type { DependencyConfig, PolicyLevelConfig, TemplateConfig } from "./config-schema.ts";

const TEMPLATE_TEXTS = {
  remediationAction: "inform",
  severity: "low",
  complianceType: "musthave",
  pruneObjectBehavior: "",
  metadataComplianceType: "",
  recordDiff: "",
  recreateOption: "",
  gatekeeperEnforcementAction: "",
};

const POLICY_FLAGS = {
  disabled: false,
  copyPolicyMetadata: true,
  generatePolicyPlacement: true,
  generatePlacementWhenInSet: false,
  informGatekeeperPolicies: true,
  informKyvernoPolicies: true,
};

const POLICY_COLLECTIONS = {
  ...DEFAULT_CONTROLS,
  policySets: [] as string[],
  policyAnnotations: {} as Record<string, string>,
  policyLabels: {} as Record<string, string>,
  configurationPolicyAnnotations: {} as Record<string, string>,
};

/** What shapes a template. Maps are already in the form in which they are printed. */
export interface TemplateSettings extends Readonly<typeof TEMPLATE_TEXTS> {
  readonly evaluationInterval: ValueMap | undefined;
  readonly customMessage: ValueMap | undefined;
  readonly namespaceSelector: ValueMap | undefined;
  readonly objectSelector: ValueMap | undefined;
  readonly extraDependencies: readonly ValueMap[];
  readonly ignorePending: boolean;
}

export interface PolicySettings extends Readonly<typeof POLICY_FLAGS & typeof POLICY_COLLECTIONS> {
  readonly template: TemplateSettings;
  readonly description: string;
  readonly hubServiceAccount: string;
  readonly orderManifests: boolean;
  readonly consolidateManifests: boolean;
  readonly dependencies: readonly ValueMap[];
}

export const BUILT_IN_SETTINGS: PolicySettings = {
  ...POLICY_FLAGS,
  ...POLICY_COLLECTIONS,
  template: {
    ...TEMPLATE_TEXTS,
    evaluationInterval: undefined,
    customMessage: undefined,
    namespaceSelector: undefined,
    objectSelector: undefined,
    extraDependencies: [],
    ignorePending: false,
  },
  description: "",
  hubServiceAccount: "",
  orderManifests: false,
  consolidateManifests: true,
  dependencies: [],
};

const keysOf = <T extends object>(fields: T): (keyof T)[] => Object.keys(fields) as (keyof T)[];
const TEXT_KEYS = keysOf(TEMPLATE_TEXTS);
const NULLABLE_KEYS = keysOf({ ...POLICY_FLAGS, ...POLICY_COLLECTIONS });

export function policySettings(
  own: PolicyLevelConfig,
  above: PolicySettings,
  namespace: string,
): PolicySettings {
  const orderManifests =
    own.orderManifests === undefined ? above.orderManifests : own.orderManifests === true;
  const settings: PolicySettings = {
    ...above,
    template: templateSettings(own, above.template, namespace),
    description: own.description || above.description,
    hubServiceAccount: own.hubTemplateOptions?.serviceAccountName || above.hubServiceAccount,
    orderManifests,
    consolidateManifests: own.consolidateManifests ?? (above.consolidateManifests && !orderManifests),
    dependencies: dependencies(own.dependencies, above.dependencies, namespace),
  };
  for (const key of NULLABLE_KEYS) {
    if (own[key] !== undefined && own[key] !== null) Object.assign(settings, { [key]: own[key] });
  }
  return settings;
}

export function entrySettings(
  own: TemplateConfig,
  above: TemplateSettings,
  namespace: string,
): TemplateSettings {
  const settings = templateSettings(own, above, namespace);
  // Only on a manifest entry does null clear this flag.
  return own.ignorePending === null ? { ...settings, ignorePending: false } : settings;
}

function templateSettings(own: TemplateConfig, above: TemplateSettings, namespace: string): TemplateSettings {
  const settings = {
    ...above,
    evaluationInterval: byCompliance(own.evaluationInterval, above.evaluationInterval),
    customMessage: byCompliance(own.customMessage, above.customMessage),
    namespaceSelector: selector(own.namespaceSelector) ?? above.namespaceSelector,
    objectSelector: selector(own.objectSelector) ?? above.objectSelector,
    extraDependencies: dependencies(own.extraDependencies, above.extraDependencies, namespace),
    ignorePending: own.ignorePending ?? above.ignorePending,
  };
  for (const key of TEXT_KEYS) settings[key] = own[key] || above[key];
  return settings;
}

/** Each of the two keys inherits on its own, and an empty string clears it. */
function byCompliance(
  own: TemplateConfig["customMessage"],
  above: ValueMap | undefined,
): ValueMap | undefined {
  if (!own) return above;
  const compliant = (own.compliant ?? above?.compliant) || undefined;
  const noncompliant = (own.noncompliant ?? above?.noncompliant) || undefined;
  return compliant || noncompliant ? definedFields({ compliant, noncompliant }) : undefined;
}

/** Undefined, so that it inherits, unless some part is written; even an empty list counts. */
function selector(own: TemplateConfig["namespaceSelector"]): ValueMap | undefined {
  if (!own || Object.values(own).every((part) => part === null)) return undefined;
  return definedFields({
    include: own.include?.length ? own.include : undefined,
    exclude: own.exclude?.length ? own.exclude : undefined,
    matchLabels: own.matchLabels ?? undefined,
    matchExpressions: own.matchExpressions?.map(({ key, operator, values }) => ({
      key: key ?? "",
      operator: operator ?? "",
      values: values ?? [],
    })),
  });
}

function dependencies(
  own: readonly DependencyConfig[] | null | undefined,
  above: readonly ValueMap[],
  namespace: string,
): readonly ValueMap[] {
  return own === undefined ? above : (own ?? []).map((one) => dependency(one, namespace));
}

export function dependency(own: DependencyConfig, policyNamespace: string): ValueMap {
  const kind = own.kind || "Policy";
  return definedFields({
    apiVersion: own.apiVersion || POLICY_API,
    kind,
    name: own.name,
    namespace: own.namespace || (kind === "Policy" ? policyNamespace : undefined),
    compliance: own.compliance || "Compliant",
  });
}
