import type { GivenCluster } from "../../adapters/cluster-readers/clusters.ts";
import type { Reader } from "../../adapters/cluster-readers/reader.ts";
import { tidyFindings, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import type {
  AuditCause,
  AuditedPolicy,
  AuditResult,
  ClusterAudit,
  PolicyVerdict,
} from "../../model/results/audit.ts";
import { worstOf } from "../../model/verdict.ts";
import { evidenceOf } from "./evidence.ts";
import type { JudgedPolicy } from "./judge.ts";
import { surveyFleet, type Progress, type Survey } from "./survey.ts";

export async function auditFleet(survey: Survey, progress?: Progress): Promise<AuditResult> {
  const { gaps, policies } = survey;
  const numbers = new Map(policies.map(({ object }, index) => [object, index]));
  const [causes, verdicts] = [new Table<AuditCause>(), new Table<PolicyVerdict>()];
  const findings: Finding[] = [...gaps];

  function finish(cluster: GivenCluster, reader: Reader, judged: readonly JudgedPolicy[]): ClusterAudit {
    const { unreachable, snapshot } = reader;
    findings.push(...reader.findings);
    const lost: AuditCause | undefined =
      unreachable === undefined
        ? undefined
        : { type: "unknown", message: `the cluster cannot be read: ${unreachable}`, fields: [] };
    const own = judged.map(({ source, verdict, isEnforced }) => {
      const policy = numbers.get(source.object) ?? 0;
      const reasons = lost ? [lost] : verdict.reasons.map((reason) => ({ policy, ...reason }));
      return verdicts.shared({
        name: identityOf(source.object).name,
        policy,
        compliant: lost ? "Unknown" : verdict.compliant,
        remediationAction: isEnforced ? "enforce" : "inform",
        relatedObjects: lost ? [] : verdict.relatedObjects,
        causes: [...new Set(reasons.map((reason) => causes.indexOf(reason)))],
      });
    });
    // A hidden policy may be placed on any cluster.
    const isWhole = !lost && gaps.length === 0;
    const states = [...own.map(({ compliant }) => compliant), ...(isWhole ? [] : ["Unknown" as const])];
    return {
      name: cluster.name,
      source: cluster.source,
      ...(states.length > 0 && { compliant: worstOf(states) }),
      ...(unreachable !== undefined && { unreachable }),
      ...(snapshot && { snapshot }),
      policies: own.toSorted((a, b) => a.policy - b.policy),
    };
  }

  const clusters = await surveyFleet(survey, { open: (cluster) => cluster.open(), finish }, progress);
  return {
    ...inReadingOrder(clusters, causes.items),
    policies: policies.map((policy) => describePolicy(policy, survey)),
    findings: tidyFindings(findings),
    summary: summaryOf(clusters, survey),
    evidence: evidenceOf(survey, clusters),
  };
}

/** Keeps one of each distinct value. */
class Table<T> {
  readonly items: T[] = [];
  readonly #indexes = new Map<string, number>();

  indexOf(item: T): number {
    const key = JSON.stringify(item);
    const index = this.#indexes.get(key) ?? this.items.push(item) - 1;
    this.#indexes.set(key, index);
    return index;
  }

  shared(item: T): T {
    return this.items[this.indexOf(item)] ?? item;
  }
}

/** Clusters answer in any order. Numbering causes as they are first met makes the output repeatable. */
function inReadingOrder(
  clusters: readonly ClusterAudit[],
  met: readonly AuditCause[],
): Pick<AuditResult, "clusters" | "causes"> {
  const order = new Table<number>();
  const renumbered = new Map<PolicyVerdict, PolicyVerdict>();
  const renumber = (verdict: PolicyVerdict): PolicyVerdict => {
    const fresh = renumbered.get(verdict) ?? {
      ...verdict,
      causes: verdict.causes.map((index) => order.indexOf(index)),
    };
    renumbered.set(verdict, fresh);
    return fresh;
  };
  return {
    clusters: clusters.map((cluster) => ({ ...cluster, policies: cluster.policies.map(renumber) })),
    causes: order.items.flatMap((index) => met[index] ?? []),
  };
}

function describePolicy(policy: Sourced, { routing }: Survey): AuditedPolicy {
  const { name, namespace, kind } = identityOf(policy.object);
  const { file, line } = policy.origin(["metadata", "name"]);
  return { name, namespace, kind, ...routing.describe(policy), file, line };
}

function summaryOf(clusters: readonly ClusterAudit[], { gaps, policies }: Survey): AuditResult["summary"] {
  const counts = { Compliant: 0, NonCompliant: 0, Pending: 0, Unknown: 0 };
  const verdicts = clusters.flatMap((cluster) => cluster.policies);
  for (const { compliant } of verdicts) counts[compliant]++;
  const complete = gaps.length === 0 && verdicts.length > 0;
  return {
    ...counts,
    notPlaced: clusters.length * policies.length - verdicts.length,
    verdict: worstOf([...clusters.map(({ compliant }) => compliant), complete ? "Compliant" : "Unknown"]),
    complete,
  };
}
