import { within, type Origin } from "../../core/origin.ts";
import type { GeneratorConfig, ManifestConfig, PolicyConfig } from "./config-schema.ts";
import {
  BUILT_IN_SETTINGS,
  entrySettings,
  policySettings,
  type PolicySettings,
  type TemplateSettings,
} from "./settings.ts";

/** One level of a config as written: the defaults, a policy or a manifest entry. */
export interface ConfigLevel<T = object> {
  readonly written: T;
  readonly origin: Origin;
  readonly above?: ConfigLevel;
}

export interface PlannedEntry extends ConfigLevel<ManifestConfig> {
  readonly settings: TemplateSettings;
}

export interface PlannedPolicy extends ConfigLevel<PolicyConfig> {
  readonly name: string;
  readonly settings: PolicySettings;
  readonly entries: readonly PlannedEntry[];
}

/** A config with inheritance worked out. */
export interface GeneratorPlan {
  readonly config: GeneratorConfig;
  readonly origin: Origin;
  readonly namespace: string;
  readonly defaults: ConfigLevel<GeneratorConfig["policyDefaults"]> & { readonly settings: PolicySettings };
  readonly policies: readonly PlannedPolicy[];
}

export function planConfig(config: GeneratorConfig, origin: Origin): GeneratorPlan {
  const { namespace } = config.policyDefaults;
  const defaults = {
    written: config.policyDefaults,
    origin: within(origin, "policyDefaults"),
    settings: policySettings(config.policyDefaults, BUILT_IN_SETTINGS, namespace),
  };
  const policies = config.policies.map((written, index): PlannedPolicy => {
    const settings = policySettings(written, defaults.settings, namespace);
    const level = { written, origin: within(origin, "policies", index), above: defaults };
    const entries = written.manifests.map((entry, position) => ({
      written: entry,
      origin: within(level.origin, "manifests", position),
      above: level,
      settings: entrySettings(entry, settings.template, namespace),
    }));
    return { ...level, name: written.name, settings, entries };
  });
  return { config, origin, namespace, defaults, policies };
}

/** Where the value that a level ends up with was written: on it, or on a level above. */
export function settingOrigin(level: ConfigLevel, key: string): Origin {
  for (let holder: ConfigLevel | undefined = level; holder; holder = holder.above) {
    if ((holder.written as Record<string, unknown>)[key] !== undefined) return within(holder.origin, key);
  }
  return () => level.origin([]);
}
