import { deliveriesAt } from "../../apis/ocm/delivered.ts";
import type { Mistake } from "../../apis/ocm/templates/mistakes.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Destination } from "../../model/fleet.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { perDestination } from "../../model/rule-group.ts";
import type { Rule, RuleInfo } from "../../model/rule.ts";
import { sentTemplatesIn, type SentTemplate } from "./rules/arrival.ts";

type Found = readonly (Mistake & { readonly source: SentTemplate })[];

const PARSING_RULES: readonly RuleInfo[] = [
  {
    id: "template/syntax",
    severity: "error",
    title: "A policy template cannot be parsed",
    explanation:
      "It is not valid in Go's template language. A hub template runs from `{{hub` to `hub}}`, and a cluster template from `{{` to `}}`. The hub accepts the policy, which then fails on each cluster.",
    fix: "Correct the place that the finding names.",
  },
  {
    id: "template/unknown-function",
    severity: "error",
    title: "A template calls a function that does not exist",
    explanation:
      "Policies have the functions of Go, Sprig and Open Cluster Management, but not Helm's own. Braces meant for another program, such as a Prometheus alert, are read as a template too.",
    fix: "Correct the name, or set the `policy.open-cluster-management.io/disable-templates` annotation.",
  },
  {
    id: "template/refused-function",
    severity: "error",
    title: "A template reads the environment or asks DNS",
    explanation:
      "Open Cluster Management refuses `env` and `expandenv`. It allows `getHostByName`, but fleetward never asks DNS, so that result is unknown.",
    fix: "Keep the value in a ConfigMap, and read it with `fromConfigMap`.",
  },
  {
    id: "template/limit",
    severity: "warning",
    title: "A template goes past a limit",
    explanation: "A cluster has no such limits, so its result is unknown.",
    fix: "Look for a loop or a call that runs away, or split the template.",
  },
];

const rules = PARSING_RULES.map((info): Rule<Found> => ({
  ...info,
  check: (found) => found.filter(({ rule }) => rule === info.id),
}));

/** Each template is parsed once, however many destinations get it. */
const checked = new WeakMap<ValueMap, readonly Mistake[]>();

async function mistakesIn({ object, phases }: SentTemplate): Promise<readonly Mistake[]> {
  if (!holdsTemplate(object, /\{\{/)) return [];
  const { templateMistakes } = await import("../../apis/ocm/templates/mistakes.ts");
  return templateMistakes(object, phases);
}

async function mistakesAt(destination: Destination): Promise<Found> {
  const found = [];
  const policies = deliveriesAt(destination).map(({ policy }) => policy);
  for (const source of sentTemplatesIn({ objects: destination.objects, policies })) {
    const mistakes = checked.get(source.object) ?? (await mistakesIn(source));
    checked.set(source.object, mistakes);
    found.push(...mistakes.map((mistake) => ({ ...mistake, source })));
  }
  return found;
}

export const templateRules = perDestination(rules, mistakesAt);
