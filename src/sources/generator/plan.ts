import { within, type Origin } from "../../core/origin.ts";
import type { Config, ManifestConfig, PolicyConfig } from "./config-schema.ts";
import { BUILT_IN_SETTINGS, entrySettings, policySettings } from "./settings.ts";
import type { PolicySettings, TemplateSettings } from "./settings.ts";

/** One level of a config as written: the defaults, a policy or a manifest entry. */
export interface Level<T = object> {
  readonly written: T;
  readonly origin: Origin;
  readonly above?: Level;
}

export interface PlannedEntry extends Level<ManifestConfig> {
  readonly settings: TemplateSettings;
}

export interface PlannedPolicy extends Level<PolicyConfig> {
  readonly name: string;
  readonly settings: PolicySettings;
  readonly entries: readonly PlannedEntry[];
}

/** A config with inheritance worked out. */
export interface Plan {
  readonly config: Config;
  readonly origin: Origin;
  readonly namespace: string;
  readonly defaults: Level<Config["policyDefaults"]> & { readonly settings: PolicySettings };
  readonly policies: readonly PlannedPolicy[];
}

export function planConfig(config: Config, origin: Origin): Plan {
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
export function settingOrigin(level: Level, key: string): Origin {
  for (let holder: Level | undefined = level; holder; holder = holder.above) {
    if ((holder.written as Record<string, unknown>)[key] !== undefined) return within(holder.origin, key);
  }
  return () => level.origin([]);
}
