// An audit as the page carries it. Clusters mostly share their verdicts, so each distinct one is written once.
import type { AuditResult, ClusterAudit, PolicyVerdict } from "../../../model/results/audit.ts";

export interface PackedAudit extends Omit<AuditResult, "clusters"> {
  readonly verdicts: readonly PolicyVerdict[];
  readonly clusters: readonly (Omit<ClusterAudit, "policies"> & { readonly policies: readonly number[] })[];
}

export function pack(result: AuditResult): PackedAudit {
  const verdicts: PolicyVerdict[] = [];
  const indexes = new Map<string, number>();
  const indexOf = (verdict: PolicyVerdict): number => {
    const key = JSON.stringify(verdict);
    const index = indexes.get(key) ?? verdicts.push(verdict) - 1;
    indexes.set(key, index);
    return index;
  };
  const clusters = result.clusters.map((cluster) => ({
    ...cluster,
    policies: cluster.policies.map(indexOf),
  }));
  // The findings are already on the page.
  return { ...result, clusters, verdicts, findings: [] };
}

export function unpack({ verdicts, clusters, ...rest }: PackedAudit): AuditResult {
  return {
    ...rest,
    clusters: clusters.map((cluster) => ({
      ...cluster,
      policies: cluster.policies.flatMap((index) => verdicts[index] ?? []),
    })),
  };
}
