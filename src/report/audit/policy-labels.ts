import { qualifiedName } from "../../core/identity.ts";
import type { AuditedPolicy } from "../../model/results/audit.ts";

/** The namespace is shown only where it tells two policies apart. */
export function policyLabels(policies: readonly AuditedPolicy[]): string[] {
  const uses = new Map<string, number>();
  for (const { name } of policies) uses.set(name, (uses.get(name) ?? 0) + 1);
  return policies.map(({ name, namespace }) =>
    uses.get(name) === 1 ? name : qualifiedName({ namespace, name }),
  );
}
