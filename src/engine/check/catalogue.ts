import { SNAPSHOT_RULES } from "../../adapters/cluster-readers/rules.ts";
import { byBytes } from "../../core/order.ts";
import { BATCH_RULES } from "../../model/batch.ts";
import { everyRow, type Features } from "../../model/features.ts";
import type { RuleInfo } from "../../model/rule.ts";
import { FLEET_RULES } from "./catalogue/fleet.ts";
import { SOURCE_RULES } from "./catalogue/sources.ts";
import { WAIVER_RULES } from "./waivers.ts";

/** The rules of `check`, the mistakes that reading the sources finds, and the `further` ones of other commands. */
export async function allRules(features: Features, further: readonly RuleInfo[] = []): Promise<RuleInfo[]> {
  const ofRows = await Promise.all(everyRow(features).map((row) => row.rules()));
  return [
    ...ofRows.flat(),
    ...further,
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
