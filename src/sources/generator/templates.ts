import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { withField, type ValueMap } from "../../core/value.ts";
import { POLICY_GROUP } from "../../core/well-known.ts";
import { roleOf, withEnforcementAction, type ManifestRole } from "./classify.ts";
import {
  configurationPolicyOf,
  objectTemplate,
  rawConfigurationPolicy,
  type Heading,
} from "./configuration-policy.ts";
import type { EntryContents } from "./entries.ts";
import { expandEntry } from "./expanders.ts";
import type { ConfigLevel, PlannedEntry, PlannedPolicy } from "./plan.ts";
import type { Report } from "./report.ts";
import type { TemplateSettings } from "./settings.ts";

/** One item of a Policy's `policy-templates`. */
export interface GeneratedTemplate {
  readonly definition: Sourced;
  readonly level: ConfigLevel;
  readonly ignorePending: boolean;
  readonly extraDependencies: readonly ValueMap[];
}

interface Item {
  readonly source: Sourced;
  readonly role: ManifestRole;
  readonly entry: PlannedEntry;
}

type Namer = (entry: PlannedEntry | undefined, level: ConfigLevel, settings: TemplateSettings) => Heading;

/** Templates that stand alone come as they were read, then the consolidated one, then the expanders'. */
export function policyTemplates(
  policy: PlannedPolicy,
  contents: EntryContents,
  report: Report,
): GeneratedTemplate[] {
  const { settings } = policy;
  const items = classifiedItems(policy, contents, report);
  const isShared = ({ role }: Item): boolean => role === "object" && settings.consolidateManifests;
  const heading = namer(policy);
  const templates = items.filter((item) => !isShared(item)).map((item) => ownTemplate(item, policy, heading));

  const shared = items.filter(isShared);
  if (shared.length > 0) {
    const named = shared.find(({ entry }) => entry.written.name)?.entry;
    const objects = shared.map(({ source, entry }) => objectTemplate(source, entry));
    const definition = configurationPolicyOf(heading(named, policy, settings.template), objects);
    templates.push(template(definition, policy, settings.template));
  }
  for (const entry of policy.entries) {
    for (const definition of expandEntry(contents.objects.get(entry) ?? [], settings)) {
      templates.push(template(definition, entry, entry.settings));
    }
  }
  return settings.orderManifests ? chained(templates) : templates;
}

function classifiedItems(policy: PlannedPolicy, contents: EntryContents, report: Report): Item[] {
  const items: Item[] = [];
  for (const entry of policy.entries) {
    for (const loaded of contents.objects.get(entry) ?? []) {
      const source = withEnforcementAction(loaded, entry.settings.gatekeeperEnforcementAction, report);
      const role = roleOf(source, policy.settings.informGatekeeperPolicies, report);
      if (role) items.push({ source, role, entry });
    }
  }
  return items;
}

/** Names ConfigurationPolicies after their entry or policy, and numbers the repeats from 2. */
function namer(policy: PlannedPolicy): Namer {
  const uses = new Map<string, number>();
  return (entry, level, settings) => {
    const base = entry?.written.name || policy.name;
    const count = (uses.get(base) ?? 0) + 1;
    uses.set(base, count);
    const name = count === 1 ? base : `${base}${count}`;
    return { name, annotations: policy.settings.configurationPolicyAnnotations, level, settings };
  };
}

function ownTemplate(
  { source, role, entry }: Item,
  policy: PlannedPolicy,
  heading: Namer,
): GeneratedTemplate {
  if (role === "gatekeeper") {
    const path = ["metadata", "annotations", `${POLICY_GROUP}/severity`];
    const object = withField(source.object, path, policy.settings.template.severity);
    return { definition: { ...source, object }, level: entry, ignorePending: false, extraDependencies: [] };
  }
  if (role === "policy") {
    // The hub puts a template into each cluster's namespace.
    const object = withField(source.object, ["metadata", "namespace"], undefined);
    return template({ ...source, object }, entry, entry.settings);
  }
  const own = heading(entry, entry, entry.settings);
  const definition =
    role === "raw"
      ? rawConfigurationPolicy(own, source)
      : configurationPolicyOf(own, [objectTemplate(source, entry)]);
  return template(definition, entry, entry.settings);
}

function template(
  definition: Sourced,
  level: ConfigLevel,
  { ignorePending, extraDependencies }: TemplateSettings,
): GeneratedTemplate {
  return { definition, level, ignorePending, extraDependencies };
}

/** Makes each template wait for the one before it. */
function chained(templates: readonly GeneratedTemplate[]): GeneratedTemplate[] {
  return templates.map((current, index) => {
    const previous = templates[index - 1];
    if (!previous) return current;
    const { apiVersion, kind, name } = identityOf(previous.definition.object);
    return { ...current, extraDependencies: [{ apiVersion, kind, name, compliance: "Compliant" }] };
  });
}
