import * as z from "zod/mini";
import { POLICY_API } from "./api.ts";
import { CHOICES, generatorConfigSchema, OTHER_SPELLINGS } from "./config-schema.ts";

/** What an editor shows for each field. It is kept apart so that the generator never loads it. */
const HELP: Readonly<Record<string, string>> = {
  placementBindingDefaults: "The name of bindings that hold a set, or more than one policy.",
  policyDefaults: "Settings that every policy inherits.",
  policySetDefaults: "Settings that every policy set inherits. Sets inherit nothing from policyDefaults.",
  manifests: "The files and folders whose objects the policy holds.",
  path: "A path below the folder of the kustomization that lists this config.",
  patches: "Strategic merge patches for this entry's objects, applied in order.",
  openapi: "An OpenAPI schema that gives merge keys for this entry's custom resources.",
  remediationAction: "Whether a cluster only reports a difference, or corrects it.",
  severity: "How serious a violation is.",
  complianceType: "Whether the object must exist with at least these fields, with only these, or not at all.",
  metadataComplianceType: "Overrides complianceType for labels and annotations.",
  pruneObjectBehavior: "What is deleted when the policy leaves a cluster. By default nothing is.",
  evaluationInterval: "How often to evaluate: watch, never, or a duration such as 30m.",
  customMessage: "Go templates that replace the status messages.",
  namespaceSelector: "The namespaces for objects that name none.",
  objectSelector: "Selects by label the objects of a manifest that has no name.",
  dependencies: "What must reach a compliance state before this policy is applied.",
  extraDependencies: "What must reach a compliance state before a template is applied.",
  ignorePending: "Count a template that waits for its dependencies as compliant.",
  recordDiff: "Where a cluster records the difference that it finds.",
  recreateOption: "Whether an object is deleted and created again in order to update it.",
  gatekeeperEnforcementAction: "Overrides spec.enforcementAction of Gatekeeper constraints.",
  consolidateManifests: "Put all objects in one ConfigurationPolicy. The default is true.",
  orderManifests: "Make each template wait for the one before it.",
  orderPolicies: "Make each policy wait for the one before it.",
  copyPolicyMetadata: "Copy the policy's labels and annotations to clusters. The default is true.",
  generatePolicyPlacement: "Place a policy that is in no set. The default is true.",
  generatePlacementWhenInSet: "Place the policy on its own even when it is in a set.",
  generatePolicySetPlacement: "Place the set. The default is true.",
  informGatekeeperPolicies: "Wrap Gatekeeper objects, and report their violations. The default is true.",
  informKyvernoPolicies: "Report the violations of Kyverno policies. The default is true.",
  hubTemplateOptions: "The service account that hub templates run as.",
  placement: "Which clusters to choose. With no selector, path or name here or in the defaults, all of them.",
  labelSelector: "A label selector, or a flat map of cluster labels.",
  placementPath: "A file whose first Placement is used.",
  placementName: "A Placement that exists already.",
  clusterSelector: "Deprecated: like labelSelector, but for a PlacementRule.",
  clusterSelectors: "Deprecated: the older spelling of clusterSelector.",
  placementRulePath: "Deprecated: a file whose first PlacementRule is used.",
  placementRuleName: "Deprecated: a PlacementRule that exists already.",
};

const CHOICE_LISTS: Readonly<Record<string, readonly string[]>> = CHOICES;

export function configJsonSchema(): object {
  const schema = z.toJSONSchema(generatorConfigSchema, {
    target: "draft-7",
    reused: "ref",
    override: ({ jsonSchema }) => {
      // A string field takes `10` or `true` as the text that was written.
      if (jsonSchema.type === "string") Object.assign(jsonSchema, { type: ["string", "number", "boolean"] });
      const fields = Object.entries(jsonSchema.properties ?? {});
      if (fields.length > 0)
        jsonSchema.properties = Object.fromEntries(
          fields.map(([name, field]) => [name, annotated(name, field)]),
        );
    },
  });
  return { ...schema, title: `PolicyGenerator (${POLICY_API})` };
}

function annotated(name: string, field: z.core.JSONSchema._JSONSchema): z.core.JSONSchema._JSONSchema {
  const description = HELP[name];
  const choices = CHOICE_LISTS[name]?.flatMap((choice) => [choice, ...(OTHER_SPELLINGS[choice] ?? [])]);
  if (choices)
    return { description, anyOf: [{ enum: [...choices, "", null] }, { type: "string", pattern: "\\{\\{" }] };
  return description ? { description, allOf: [field as z.core.JSONSchema.JSONSchema] } : field;
}
