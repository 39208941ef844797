import { isDnsLabel, isDnsSubdomain } from "../../core/names.ts";
import { within, type Origin } from "../../core/origin.ts";
import type { GeneratorPlan } from "./plan.ts";
import type { Report } from "./report.ts";

/** A hub copies each policy to its clusters as NAMESPACE.NAME, and uses that as a label value. */
const LONGEST_COPY_NAME = 63;

export function checkPolicyNames(
  { config, origin, namespace, defaults, policies }: GeneratorPlan,
  report: Report,
): void {
  if (namespace && !isDnsLabel(namespace)) {
    report.warn(defaults.origin, ["namespace"], {
      rule: "generator/invalid-name",
      message: `"${namespace}" is not a valid namespace name`,
      hint: "use at most 63 lower-case letters, digits and hyphens",
    });
  }
  checkName(
    config.placementBindingDefaults?.name,
    within(origin, "placementBindingDefaults", "name"),
    report,
  );
  checkList("policies", policies, report);
  const sets = (config.policySets ?? []).map(({ name }, i) => ({
    name,
    origin: within(origin, "policySets", i),
  }));
  checkList("policy sets", sets, report);
  for (const level of [defaults, ...policies]) {
    level.written.policySets?.forEach((name, i) =>
      checkName(name, within(level.origin, "policySets", i), report),
    );
  }
  for (const policy of policies) {
    const excess = Buffer.byteLength(`${namespace}.${policy.name}`) - LONGEST_COPY_NAME;
    if (excess <= 0) continue;
    report.error(policy.origin, ["name"], {
      rule: "generator/name-too-long",
      message: `${namespace}.${policy.name} is longer than ${LONGEST_COPY_NAME} characters`,
      hint: `shorten the policy's name or its namespace by ${excess}`,
    });
  }
}

function checkList(plural: string, items: readonly { name: string; origin: Origin }[], report: Report): void {
  const seen = new Map<string, Origin>();
  for (const { name, origin } of items) {
    checkName(name, within(origin, "name"), report);
    const first = seen.get(name);
    if (!first) seen.set(name, origin);
    else if (name) {
      report.error(origin, ["name"], {
        rule: "generator/duplicate-name",
        message: `two ${plural} are named ${name}`,
        hint: `rename this one, or merge it with the one on line ${first(["name"]).line}`,
      });
    }
  }
}

export function checkName(name: string | null | undefined, origin: Origin, report: Report): void {
  if (!name || isDnsSubdomain(name)) return;
  const tidied = name
    .toLowerCase()
    .replaceAll(/[^a-z0-9.]+/g, "-")
    .replaceAll(/^[-.]|[-.]$/g, "");
  const example = isDnsSubdomain(tidied) ? `, such as ${tidied}` : "";
  report.error(origin, [], {
    rule: "generator/invalid-name",
    message: `"${name}" is not a valid Kubernetes name`,
    hint: `use at most 253 lower-case letters, digits, hyphens and dots${example}`,
  });
}
