import { causedBy, within, wrapping, type Origin, type Sourced } from "../../core/origin.ts";
import type { Path, Value, ValueMap } from "../../core/value.ts";
import { POLICY_API } from "./api.ts";
import { RAW_TEMPLATES } from "./classify.ts";
import { settingOrigin, type ConfigLevel, type PlannedEntry } from "./plan.ts";
import type { TemplateSettings } from "./settings.ts";

const SPEC_SETTINGS = [
  "remediationAction",
  "severity",
  "namespaceSelector",
  "evaluationInterval",
  "customMessage",
  "pruneObjectBehavior",
] as const;
const OBJECT_SETTINGS = [
  "complianceType",
  "metadataComplianceType",
  "objectSelector",
  "recreateOption",
  "recordDiff",
] as const;

export interface Heading {
  readonly name: string;
  readonly annotations: Readonly<Record<string, string>>;
  /** The policy or entry that decides the settings. */
  readonly level: ConfigLevel;
  readonly settings: TemplateSettings;
}

export function objectTemplate({ object, origin }: Sourced, entry: PlannedEntry): Sourced {
  return {
    object: withSettings({ objectDefinition: object }, entry.settings, OBJECT_SETTINGS),
    origin: wrapping(causedBy(entry.origin), () => [
      [["objectDefinition"], origin],
      ...settingParts(entry, [], OBJECT_SETTINGS),
    ]),
  };
}

export function configurationPolicyOf(heading: Heading, objectTemplates: readonly Sourced[]): Sourced {
  const templatesOrigin: Origin = ([index, ...rest]) =>
    objectTemplates[Number(index)]?.origin(rest) ?? heading.level.origin([]);
  return build(heading, "object-templates", {
    object: objectTemplates.map(({ object }) => object),
    origin: templatesOrigin,
  });
}

export function rawConfigurationPolicy(heading: Heading, { object, origin }: Sourced): Sourced {
  return build(heading, RAW_TEMPLATES, {
    object: object[RAW_TEMPLATES] ?? "",
    origin: within(origin, RAW_TEMPLATES),
  });
}

function build(
  { name, annotations, level, settings }: Heading,
  field: string,
  content: Sourced<Value>,
): Sourced {
  return {
    object: {
      apiVersion: POLICY_API,
      kind: "ConfigurationPolicy",
      metadata: Object.keys(annotations).length > 0 ? { name, annotations } : { name },
      spec: withSettings({ [field]: content.object }, settings, SPEC_SETTINGS),
    },
    origin: wrapping(causedBy(level.origin), () => [
      [["spec", field], content.origin],
      ...settingParts(level, ["spec"], SPEC_SETTINGS),
    ]),
  };
}

function withSettings(
  fields: Record<string, Value>,
  settings: TemplateSettings,
  keys: readonly (keyof TemplateSettings)[],
): ValueMap {
  for (const key of keys) {
    const value = settings[key];
    if (value) fields[key] = value;
  }
  return fields;
}

/** Points fields of the output at the settings of the same name. */
export function settingParts(level: ConfigLevel, prefix: Path, keys: readonly string[]): [Path, Origin][] {
  return keys.map((key) => [[...prefix, key], settingOrigin(level, key)]);
}
