import { createHash, scryptSync } from "node:crypto";
import { objectId } from "../../core/identity.ts";
import type { CheckFinding } from "./check.ts";

/** A message without what changes when lines move: line numbers and list indexes. */
export function steadyText(message: string): string {
  return message
    .replaceAll(/(\.(?:ya?ml|json|tf|tfvars|tofu)|Kptfile):\d+(:\d+)?\b|\b(line) \d+/g, "$1$3")
    .replaceAll(/\[\d+\]/g, "[]");
}

/** Stays the same while a finding says the same of the same thing, wherever its line moves. */
export function fingerprintOf(finding: CheckFinding): string {
  const texts = [finding, ...(finding.related ?? [])].map(({ message }) => steadyText(message));
  const parts = [
    finding.rule,
    finding.object ? objectId(finding.object) : finding.file,
    ...texts,
    ...(finding.subjects ?? []),
  ];
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}

const STRETCHED = "scrypt:";

/** For a finding that names a secret. It must change with the secret, so it is made slow to try guesses against. */
export function stretched(fingerprint: string): string {
  return STRETCHED + scryptSync(fingerprint, "fleetward baseline", 10, { N: 8192 }).toString("hex");
}

export function isStretched(fingerprint: string): boolean {
  return fingerprint.startsWith(STRETCHED);
}
