import { RBAC_READS } from "../apis/rbac/reads.ts";
import type { AnalysisRow } from "../model/analysis.ts";
import { REFERENT_READS, RULE_READS } from "./firewall/reads.ts";
import { POLICY_READS } from "./policy/reads.ts";
import { CLAIM_READS, SECRETS_READS } from "./secrets/reads.ts";

/** The rules of an analysis are those of its groups. */
function row(given: Omit<AnalysisRow, "rules">): AnalysisRow {
  return { ...given, rules: async () => (await given.load()).groups.flatMap(({ rules }) => rules) };
}

export const ANALYSES: readonly AnalysisRow[] = [
  row({ id: "schema", isAlwaysLoaded: true, load: async () => (await import("./schema/index.ts")).schema }),
  row({
    id: "policy",
    reads: POLICY_READS,
    load: async () => (await import("./policy/index.ts")).policy,
  }),
  row({
    id: "firewall",
    reasons: { "firewall/not-analysed": "firewall rules not analysed" },
    // Baselines of 0.1.0 hold every missing source as a warning.
    raised: { "firewall/no-source": "error" },
    reads: [...RULE_READS, ...REFERENT_READS],
    loadsFor: RULE_READS,
    load: async () => (await import("./firewall/index.ts")).firewall,
    questions: {
      reach: async () => (await import("./firewall/reach.ts")).reachOne,
      "reach --batch": async () => (await import("./firewall/batch.ts")).reachBatch,
    },
  }),
  row({
    id: "secrets",
    reasons: { "secrets/unverified-recipients": "unverified recipients" },
    reads: SECRETS_READS,
    loadsFor: CLAIM_READS,
    load: async () => (await import("./secrets/index.ts")).secrets,
    questions: { "who-can": async () => (await import("./secrets/who-can-read.ts")).passSecretReaders },
  }),
  row({
    id: "rbac",
    reasons: { "rbac/not-evaluated": "roles or bindings not judged in full" },
    echoes: [[/^schema\//, /^rbac\/rejected-object$/]],
    reads: RBAC_READS,
    load: async () => (await import("./rbac/index.ts")).rbac,
    questions: {
      "can-i": async () => (await import("./rbac/questions/can-i.ts")).canI,
      "can-i --list": async () => (await import("./rbac/questions/can-i.ts")).listPermissions,
      "can-i --batch": async () => (await import("./rbac/questions/batch.ts")).canIBatch,
      "who-can": async () => (await import("./rbac/questions/who-can.ts")).whoCan,
    },
  }),
];
