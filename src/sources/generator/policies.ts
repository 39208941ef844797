import { identityOf } from "../../core/identity.ts";
import { causedBy, wrapping, type Origin, type Sourced } from "../../core/origin.ts";
import { definedFields, stringAt, type ValueMap } from "../../core/value.ts";
import { POLICY_GROUP } from "../../core/well-known.ts";
import { POLICY_API } from "./api.ts";
import { settingParts } from "./configuration-policy.ts";
import type { EntryContents } from "./entries.ts";
import { settingOrigin, type GeneratorPlan, type PlannedPolicy } from "./plan.ts";
import type { Report } from "./report.ts";
import { dependency, type PolicySettings } from "./settings.ts";
import { policyTemplates, type GeneratedTemplate } from "./templates.ts";

const LIST_ANNOTATIONS = ["categories", "controls", "standards"] as const;

export function buildPolicies(plan: GeneratorPlan, contents: EntryContents, report: Report): Sourced[] {
  const noteName = collisionCheck(report);
  return plan.policies.flatMap((policy, index) => {
    const templates = policyTemplates(policy, contents, report);
    for (const template of templates) noteName(template, policy);
    if (templates.length === 0) refuseEmpty(policy, contents, report);
    if (templates.length === 0 || !policy.name) return [];
    const previous = plan.defaults.written.orderPolicies ? plan.policies[index - 1] : undefined;
    const dependencies = previous
      ? [dependency({ name: previous.name }, plan.namespace)]
      : policy.settings.dependencies;
    const object = {
      apiVersion: POLICY_API,
      kind: "Policy",
      metadata: metadata(policy, plan.namespace),
      spec: spec(policy.settings, templates, dependencies),
    };
    const origin = policyOrigin(policy, templates);
    const isWhole = !policy.entries.some((entry) => contents.incomplete.has(entry));
    const lacking: Origin = (path) =>
      path[0] === "kind" ? { ...origin(path), lacksParts: true } : origin(path);
    return [{ object, origin: isWhole ? origin : lacking }];
  });
}

function metadata({ name, settings }: PlannedPolicy, namespace: string): ValueMap {
  const annotations: Record<string, string> = {
    ...settings.policyAnnotations,
    [`${POLICY_GROUP}/description`]: settings.description,
  };
  for (const key of LIST_ANNOTATIONS) annotations[`${POLICY_GROUP}/${key}`] = settings[key].join(",");
  const labels = Object.keys(settings.policyLabels).length > 0 ? settings.policyLabels : undefined;
  return definedFields({ name, namespace, annotations, labels });
}

function spec(
  settings: PolicySettings,
  templates: readonly GeneratedTemplate[],
  dependencies: readonly ValueMap[],
): ValueMap {
  return definedFields({
    disabled: settings.disabled,
    copyPolicyMetadata: settings.copyPolicyMetadata ? undefined : false,
    dependencies: dependencies.length > 0 ? dependencies : undefined,
    hubTemplateOptions: settings.hubServiceAccount
      ? { serviceAccountName: settings.hubServiceAccount }
      : undefined,
    remediationAction: sharedAction(templates),
    "policy-templates": templates.map(({ definition, ignorePending, extraDependencies }) =>
      definedFields({
        objectDefinition: definition.object,
        ignorePending: ignorePending || undefined,
        extraDependencies: extraDependencies.length > 0 ? extraDependencies : undefined,
      }),
    ),
  });
}

/** A Policy's own action overrides those of its templates, so it has one only when they agree. */
function sharedAction(templates: readonly GeneratedTemplate[]): string | undefined {
  const actions = new Set(
    templates.map(({ definition }) => stringAt(definition.object, "spec", "remediationAction")),
  );
  const [action, ...others] = [...actions].filter(Boolean);
  if (others.length > 0) return undefined;
  return action?.toLowerCase() === "informonly" ? "inform" : action;
}

function policyOrigin(policy: PlannedPolicy, templates: readonly GeneratedTemplate[]): Origin {
  const templatesOrigin: Origin = ([index, field, ...rest]) => {
    const template = templates[Number(index)];
    if (!template) return policy.origin(["manifests"]);
    const isDefinition = field === undefined || field === "objectDefinition";
    return isDefinition
      ? template.definition.origin(rest)
      : settingOrigin(template.level, String(field))(rest);
  };
  return wrapping(causedBy(policy.origin, "name"), () => [
    [["spec", "policy-templates"], templatesOrigin],
    [["metadata", "namespace"], settingOrigin(policy, "namespace")],
    [["metadata", "labels"], settingOrigin(policy, "policyLabels")],
    ...LIST_ANNOTATIONS.map(
      (key) => [["metadata", "annotations", `${POLICY_GROUP}/${key}`], settingOrigin(policy, key)] as const,
    ),
    ...settingParts(
      policy,
      ["spec"],
      ["disabled", "dependencies", "remediationAction", "hubTemplateOptions"],
    ),
  ]);
}

function refuseEmpty(policy: PlannedPolicy, { objects, incomplete }: EntryContents, report: Report): void {
  const explained = policy.entries.some((entry) => incomplete.has(entry) || objects.get(entry)?.length);
  if (explained || policy.entries.length === 0) return;
  report.error(policy.origin, ["manifests"], {
    rule: "generator/empty-policy",
    message: `the manifests of policy ${policy.name} hold no objects`,
    hint: "check what each path gives: a folder only the .yaml and .yml files directly in it, an access file or Terraform what `fleetward build PATH` prints",
  });
}

/** Templates of all policies share one namespace on a cluster, where the second of a name is refused. */
function collisionCheck(report: Report): (template: GeneratedTemplate, policy: PlannedPolicy) => void {
  const owners = new Map<string, PlannedPolicy>();
  return ({ definition, level }, policy) => {
    const { kind, name } = identityOf(definition.object);
    const first = owners.get(`${kind}/${name}`);
    if (!first) owners.set(`${kind}/${name}`, policy);
    // Two policies of one name are an error of their own.
    if (!first || (first !== policy && first.name === policy.name)) return;
    const where =
      first === policy ? `both in policy ${policy.name}` : `in policies ${first.name} and ${policy.name}`;
    report.warn(level.origin, [], {
      rule: "generator/name-collision",
      message: `two ${kind} templates are named ${name}, ${where}; a cluster that gets both keeps only one`,
      hint: "rename one of them, for instance by giving its manifest entry a name",
    });
  };
}
