// The objects and fields that decide who can read what a store holds.
import { PASS_SECRET_GROUP } from "../../apis/pass-secret/pass-secret.ts";
import { CHAIN_READS } from "../../apis/rbac/reads.ts";
import { fieldsIn, kindsIn, type Extent } from "../../core/extent.ts";
import { FLEETWARD_GROUP } from "../../core/well-known.ts";

export const CLAIM_READS: readonly Extent[] = [
  ...fieldsIn(PASS_SECRET_GROUP, ["PassSecret"], [["spec"]]),
  ...fieldsIn(FLEETWARD_GROUP, ["PassSecretGrant"], [["spec"]]),
  { kind: "pass-store" },
];

/**
 * Where the operator says which namespace is its own, and whether tenancy is strict. It goes by the name that the
 * chart gives it, or an unknown variable of any workload would count.
 */
const OPERATOR_READS = kindsIn(
  "apps",
  ["Deployment"],
  ["command", "args", "env"].map((field) => ["spec", "template", "spec", "containers", "*", field]),
).map((extent) => ({ ...extent, name: "fleetward" }));

/** Who can read a Secret, or write a PassSecret, is a matter of access. */
export const READER_READS: readonly Extent[] = [...CLAIM_READS, ...OPERATOR_READS, ...CHAIN_READS];

export const SECRETS_READS: readonly Extent[] = [
  ...READER_READS,
  ...fieldsIn("", ["Secret", "Namespace"], []),
];
