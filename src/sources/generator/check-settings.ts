import { parseDuration } from "../../core/duration.ts";
import { within, type Origin } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import {
  CHOICES,
  OTHER_SPELLINGS,
  type DependencyConfig,
  type PolicyLevelConfig,
  type TemplateConfig,
} from "./config-schema.ts";
import {
  settingOrigin,
  type ConfigLevel,
  type GeneratorPlan,
  type PlannedEntry,
  type PlannedPolicy,
} from "./plan.ts";
import type { Report } from "./report.ts";
import { checkRequirements } from "./selectors.ts";
import type { PolicySettings } from "./settings.ts";

type Choice = keyof typeof CHOICES;
const TEMPLATE_CHOICES = (Object.keys(CHOICES) as Choice[]).filter((key) => key !== "compliance");

/** One ConfigurationPolicy has one value of each, so consolidated entries cannot differ in them. */
const SHARED_WHEN_CONSOLIDATED = [
  "remediationAction",
  "severity",
  "pruneObjectBehavior",
  "evaluationInterval",
  "customMessage",
  "namespaceSelector",
  "extraDependencies",
  "ignorePending",
] as const;

export function checkSettings({ defaults, policies }: GeneratorPlan, report: Report): void {
  for (const level of [defaults, ...policies]) {
    checkValues(level, report);
    checkDependencies(level.written.dependencies, within(level.origin, "dependencies"), report);
    checkOrdering(level, defaults.written.orderPolicies === true, report);
  }
  for (const policy of policies) {
    for (const entry of policy.entries) {
      checkValues(entry, report);
      if (policy.settings.orderManifests)
        refuseExtraDependencies(entry, entry.settings.extraDependencies, report);
      else if (policy.settings.consolidateManifests) checkConsolidation(entry, policy, report);
    }
  }
}

function checkValues({ written, origin }: ConfigLevel<TemplateConfig>, report: Report): void {
  for (const key of TEMPLATE_CHOICES) checkChoice(key, written[key], origin, report);
  if (written.extraDependencies) {
    checkDependencies(written.extraDependencies, within(origin, "extraDependencies"), report);
  }
  for (const [key, interval] of Object.entries(written.evaluationInterval ?? {})) {
    if (!interval || ["never", "watch"].includes(interval) || parseDuration(interval) !== undefined) continue;
    report.error(origin, ["evaluationInterval", key], {
      rule: "generator/invalid-interval",
      message: `"${interval}" is not an evaluation interval`,
      hint: didYouMean(
        interval,
        ["never", "watch"],
        "use never, watch, or hours, minutes and seconds such as 24h or 1m30s",
      ),
    });
  }
  for (const key of ["namespaceSelector", "objectSelector"] as const) {
    const requirements = written[key]?.matchExpressions;
    if (requirements)
      checkRequirements(requirements as ValueMap[], within(origin, key, "matchExpressions"), report);
  }
}

function checkDependencies(
  list: readonly DependencyConfig[] | null | undefined,
  origin: Origin,
  report: Report,
): void {
  list?.forEach(({ compliance }, index) =>
    checkChoice("compliance", compliance, within(origin, index), report),
  );
}

function checkChoice(key: Choice, value: string | null | undefined, origin: Origin, report: Report): void {
  // A template's value is known only on the hub.
  if (!value || value.includes("{{")) return;
  const choices: readonly string[] = CHOICES[key];
  if (choices.some((choice) => choice === value || OTHER_SPELLINGS[choice]?.includes(value))) return;
  report.warn(origin, [key], {
    rule: "generator/unknown-value",
    message: `${key} "${value}" is not a value that clusters accept`,
    hint: didYouMean(value, choices, `use one of ${choices.join(", ")}`),
  });
}

function checkOrdering(
  level: ConfigLevel<PolicyLevelConfig> & { readonly settings: PolicySettings },
  orderPolicies: boolean,
  report: Report,
): void {
  const { settings } = level;
  if (orderPolicies && settings.dependencies.length > 0) {
    report.error(settingOrigin(level, "dependencies"), [], {
      rule: "generator/conflicting-order",
      message: "dependencies cannot be combined with orderPolicies, which sets them itself",
      hint: "remove one of the two",
    });
  }
  if (!settings.orderManifests) return;
  refuseExtraDependencies(level, settings.template.extraDependencies, report);
  if (settings.consolidateManifests) {
    report.error(level.origin, ["consolidateManifests"], {
      rule: "generator/conflicting-order",
      message: "orderManifests needs a template for each object, so manifests cannot be consolidated",
      hint: "remove consolidateManifests, or orderManifests",
    });
  }
}

function refuseExtraDependencies(
  level: ConfigLevel,
  dependencies: readonly ValueMap[],
  report: Report,
): void {
  if (dependencies.length === 0) return;
  report.error(settingOrigin(level, "extraDependencies"), [], {
    rule: "generator/conflicting-order",
    message: "extraDependencies cannot be combined with orderManifests, which sets them itself",
    hint: "remove one of the two",
  });
}

function checkConsolidation(entry: PlannedEntry, policy: PlannedPolicy, report: Report): void {
  for (const key of SHARED_WHEN_CONSOLIDATED) {
    if (sameValue(entry.settings[key], policy.settings.template[key])) continue;
    report.error(entry.origin, [key], {
      rule: "generator/cannot-consolidate",
      message: `${key} differs from that of policy ${policy.name}, whose manifests share one ConfigurationPolicy`,
      hint: `set ${key} on the policy, or give the policy consolidateManifests: false`,
    });
  }
}
