import { SNAPSHOT_RULES } from "../adapters/cluster-readers/rules.ts";
import { APPLY_RULES } from "../cluster/apply/rules.ts";
import { byBytes } from "../core/order.ts";
import { BATCH_RULES } from "../model/batch.ts";
import type { Features } from "../model/features.ts";
import type { RuleInfo } from "../model/rule.ts";
import { FLEET_RULES } from "../engine/check/catalogue/fleet.ts";
import { SOURCE_RULES } from "../engine/check/catalogue/sources.ts";
import { WAIVER_RULES } from "../engine/check/waivers.ts";

/** Every id that a finding can have: the rules of `check`, and the mistakes that reading the sources finds. */
export async function allRules({ sources, deliverers, analyses, evaluators }: Features): Promise<RuleInfo[]> {
  const ofRows = await Promise.all(
    [...sources, ...deliverers, ...analyses, ...evaluators].map((row) => row.rules()),
  );
  return [
    ...ofRows.flat(),
    ...APPLY_RULES,
    ...WAIVER_RULES,
    ...SOURCE_RULES,
    ...SNAPSHOT_RULES,
    ...BATCH_RULES,
    ...FLEET_RULES,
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
