import { byBytes } from "../../core/order.ts";
import type { RuleInfo } from "../../model/rule.ts";
import { AREAS } from "./areas.ts";
import { ACCESS_RULES } from "../../sources/access/rules.ts";
import { APPLY_RULES } from "../../cluster/apply/rules.ts";
import { FLEET_RULES } from "./catalogue/fleet.ts";
import { GENERATOR_RULES } from "../../sources/generator/rules.ts";
import { QUESTION_RULES } from "./catalogue/questions.ts";
import { SNAPSHOT_RULES } from "./catalogue/snapshots.ts";
import { SOURCE_RULES } from "./catalogue/sources.ts";
import { TEMPLATE_RULES } from "./catalogue/templates.ts";
import { TERRAFORM_RULES } from "../../sources/terraform/rules.ts";
import { WAIVER_RULES } from "./waivers.ts";

/** Every id that a finding can have: the rules of `check`, and the mistakes that reading the sources finds. */
export async function allRules(): Promise<RuleInfo[]> {
  const modules = await Promise.all(AREAS.map(({ load }) => load()));
  const checked = modules.flatMap(({ areas }) => areas.flatMap(({ rules }) => rules));
  return [
    ...checked,
    ...APPLY_RULES,
    ...WAIVER_RULES,
    ...SOURCE_RULES,
    ...SNAPSHOT_RULES,
    ...TEMPLATE_RULES,
    ...QUESTION_RULES,
    ...FLEET_RULES,
    ...GENERATOR_RULES,
    ...TERRAFORM_RULES,
    ...ACCESS_RULES,
  ]
    .map(({ id, severity, title, explanation, fix, cis, nist }) => ({
      id,
      severity,
      title,
      explanation,
      fix,
      cis,
      nist,
    }))
    .toSorted((a, b) => byBytes(a.id, b.id));
}
