import type { AuditResult } from "../../src/model/results/audit.ts";

const annotation = (values, isDefault = false) => ({ values, default: isDefault });

export const auditedPolicy = (name, controls: string[], more = {}) => ({
  name,
  namespace: "policies",
  kind: "Policy",
  disabled: false,
  standards: annotation(["NIST SP 800-53"]),
  categories: annotation([]),
  controls: annotation(controls, controls.join() === "CM-2 Baseline Configuration"),
  file: "generator.yaml",
  line: 7,
  ...more,
});

const VERDICTS = { c: "Compliant", n: "NonCompliant", p: "Pending", u: "Unknown" };
const CAUSE_TYPES = { n: "mismatch", p: "pending", u: "unknown" };

/**
 * An audit with a letter for each policy on each cluster: `c`ompliant, `n`oncompliant, `p`ending,
 * `u`nknown, or `-` for not placed. `word` goes into every text of a cause.
 */
export function auditResult(policies, fleet: Record<string, string>, word = "web"): AuditResult {
  const causes = [];
  const object = { apiVersion: "apps/v1", kind: "Deployment", namespace: word, name: word };
  const at = { file: `${word}.yaml`, line: 12 };
  const field = {
    path: `metadata.labels.${word}`,
    expected: `"${word}"`,
    actual: '"other"',
    manager: `${word}-edit`,
    ...at,
  };
  const causeOf = (policy, type) => {
    const known = causes.findIndex((cause) => cause.policy === policy && cause.type === type);
    const detail = type === "mismatch" ? { fields: [field], enforcing: "update" } : { fields: [] };
    const cause = {
      policy,
      type,
      template: word,
      message: `Deployment ${word} is ${type}`,
      hint: `edit ${word}`,
      ...at,
      ...detail,
    };
    return known >= 0 ? known : causes.push(cause) - 1;
  };
  const verdict = (letter, policy) => ({
    name: policies[policy].name,
    policy,
    compliant: VERDICTS[letter],
    remediationAction: "inform",
    relatedObjects: letter === "p" ? [] : [{ ...object, compliant: VERDICTS[letter] }],
    causes: letter === "c" ? [] : [causeOf(policy, CAUSE_TYPES[letter])],
  });
  const worst = (letters) => VERDICTS[["n", "u", "p", "c"].find((letter) => letters.includes(letter))];
  const clusters = Object.entries(fleet).map(([name, letters]) => ({
    name,
    source: "snapshot",
    compliant: worst(letters),
    snapshot: { digest: `sha256:${"1".repeat(64)}`, takenAt: "2030-01-02T03:00:00Z" },
    policies: letters.split("").flatMap((letter, policy) => (letter === "-" ? [] : verdict(letter, policy))),
  }));
  const all = Object.values(fleet).join("");
  const count = (letter) => all.split(letter).length - 1;
  const counts = Object.fromEntries(Object.entries(VERDICTS).map(([letter, name]) => [name, count(letter)]));
  return {
    clusters,
    policies,
    causes,
    findings: [],
    summary: { ...counts, notPlaced: count("-"), verdict: worst(all) ?? "Unknown", complete: true },
    evidence: {
      time: "2030-01-02T03:04:05Z",
      fleetwardVersion: "0.1.0",
      commit: "c0".repeat(20),
      uncommittedChanges: false,
      snapshotDigest: `sha256:${"2".repeat(64)}`,
    },
  };
}
