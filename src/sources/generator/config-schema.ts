// The one definition of a PolicyGenerator config: it validates input and yields the JSON Schema.
// Optional fields also take null, which is what a key with nothing after it means.
import * as z from "zod/mini";
import type { ValueMap } from "../../core/value.ts";

const text = z.nullish(z.string());
const requiredText = z.string().check(z.minLength(1, "give it a value"));
const flag = z.nullish(z.boolean());
const texts = z.nullish(z.array(z.string()));
const textMap = z.nullish(z.record(z.string(), z.string()));
const anyMap = z.looseObject({}) as unknown as z.ZodMiniType<ValueMap>;

const byCompliance = z.nullish(z.strictObject({ compliant: text, noncompliant: text }));

const labelSelectorFields = {
  matchLabels: textMap,
  matchExpressions: z.nullish(z.array(z.strictObject({ key: text, operator: text, values: texts }))),
};

const dependency = z.strictObject({
  name: requiredText,
  namespace: text,
  apiVersion: text,
  kind: text,
  compliance: text,
});

const placement = z.strictObject({
  name: text,
  labelSelector: z.nullish(anyMap),
  placementPath: text,
  placementName: text,
  clusterSelector: z.nullish(anyMap),
  clusterSelectors: z.nullish(anyMap),
  placementRulePath: text,
  placementRuleName: text,
});

/** Set on the defaults, a policy or a manifest entry. */
const templateFields = {
  remediationAction: text,
  severity: text,
  pruneObjectBehavior: text,
  evaluationInterval: byCompliance,
  customMessage: byCompliance,
  namespaceSelector: z.nullish(z.strictObject({ include: texts, exclude: texts, ...labelSelectorFields })),
  extraDependencies: z.nullish(z.array(dependency)),
  ignorePending: flag,
  complianceType: text,
  metadataComplianceType: text,
  recordDiff: text,
  recreateOption: text,
  gatekeeperEnforcementAction: text,
  objectSelector: z.nullish(z.strictObject(labelSelectorFields)),
};

/** Set on the defaults or a policy. */
const policyFields = {
  ...templateFields,
  categories: texts,
  controls: texts,
  standards: texts,
  description: text,
  hubTemplateOptions: z.nullish(z.strictObject({ serviceAccountName: text })),
  policyAnnotations: textMap,
  policyLabels: textMap,
  configurationPolicyAnnotations: textMap,
  policySets: texts,
  disabled: flag,
  copyPolicyMetadata: flag,
  generatePolicyPlacement: flag,
  generatePlacementWhenInSet: flag,
  informGatekeeperPolicies: flag,
  informKyvernoPolicies: flag,
  consolidateManifests: flag,
  orderManifests: flag,
  dependencies: z.nullish(z.array(dependency)),
  placement: z.nullish(placement),
};

const setFields = { placement: z.nullish(placement), generatePolicySetPlacement: flag };

const manifest = z.strictObject({
  path: requiredText,
  name: text,
  patches: z.nullish(z.array(anyMap)),
  openapi: z.nullish(z.strictObject({ path: text })),
  ...templateFields,
});

const policy = z.strictObject({
  name: requiredText,
  manifests: z.array(manifest).check(z.minLength(1, "list at least one, as `- path: FILE`")),
  ...policyFields,
});

export const generatorConfigSchema = z.strictObject({
  apiVersion: text,
  kind: text,
  metadata: z.nullish(z.strictObject({ name: text, annotations: textMap })),
  placementBindingDefaults: z.nullish(z.strictObject({ name: text })),
  policyDefaults: z.strictObject({ namespace: requiredText, orderPolicies: flag, ...policyFields }),
  policies: z.array(policy).check(z.minLength(1, "list at least one policy, with a name and manifests")),
  policySetDefaults: z.nullish(z.strictObject(setFields)),
  policySets: z.nullish(
    z.array(z.strictObject({ name: requiredText, description: text, policies: texts, ...setFields })),
  ),
});

export type GeneratorConfig = z.infer<typeof generatorConfigSchema>;
export type PolicyConfig = z.infer<typeof policy>;
export type ManifestConfig = z.infer<typeof manifest>;
export type PlacementConfig = z.infer<typeof placement>;
export type DependencyConfig = z.infer<typeof dependency>;
export type TemplateConfig = Pick<ManifestConfig, keyof typeof templateFields>;
export type PolicyLevelConfig = Pick<PolicyConfig, keyof typeof policyFields>;

const HAVING = ["musthave", "mustonlyhave"];

/** The values that a hub accepts. Upstream checks none of them, so others only draw a warning. */
export const CHOICES = {
  remediationAction: ["inform", "enforce", "informonly"],
  severity: ["low", "medium", "high", "critical"],
  complianceType: [...HAVING, "mustnothave"],
  metadataComplianceType: HAVING,
  pruneObjectBehavior: ["None", "DeleteIfCreated", "DeleteAll"],
  recordDiff: ["Log", "InStatus", "None"],
  recreateOption: ["None", "IfRequired", "Always"],
  gatekeeperEnforcementAction: ["deny", "warn", "dryrun", "scoped"],
  compliance: ["Compliant", "NonCompliant", "Pending"],
} as const;

/** The other letter cases that the hub's definitions list. */
export const OTHER_SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  inform: ["Inform"],
  enforce: ["Enforce"],
  informonly: ["InformOnly", "informOnly", "Informonly"],
  low: ["Low"],
  medium: ["Medium"],
  high: ["High"],
  critical: ["Critical"],
  musthave: ["MustHave", "Musthave"],
  mustonlyhave: ["MustOnlyHave", "Mustonlyhave"],
  mustnothave: ["MustNotHave", "Mustnothave"],
};
