import { tidyFindings, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { stringAt, valueAt } from "../../core/value.ts";
import { POLICY_COLLECTIONS } from "../../sources/generator/settings.ts";
import { isEnforced } from "../../compliance/policy/policies.ts";
import { worstOf } from "../../model/verdict.ts";
import type {
  Annotation,
  AuditedPolicy,
  AuditResult,
  Cause,
  ClusterAudit,
  PolicyVerdict,
} from "../../model/results/audit.ts";
import type { GivenCluster } from "../../cluster/snapshot/clusters.ts";
import type { Reader } from "../../cluster/snapshot/reader.ts";
import { evidenceOf } from "./evidence.ts";
import { surveyFleet, type Progress, type Survey, type Verdicts } from "./survey.ts";

export async function auditFleet(survey: Survey, progress?: Progress): Promise<AuditResult> {
  const { plan, policies } = survey;
  const numbers = new Map(policies.map(({ object }, index) => [object, index]));
  const [causes, verdicts] = [new Table<Cause>(), new Table<PolicyVerdict>()];
  const findings: Finding[] = [...plan.gaps];

  function finish({ name, source }: GivenCluster, reader: Reader, judged: Verdicts): ClusterAudit {
    const { unreachable, snapshot } = reader;
    findings.push(...reader.findings);
    const lost: Cause | undefined =
      unreachable === undefined
        ? undefined
        : { type: "unknown", message: `the cluster cannot be read: ${unreachable}`, fields: [] };
    const own = judged.map(([arrival, verdict]) => {
      const policy = numbers.get(arrival.policy.object) ?? 0;
      const reasons = lost ? [lost] : verdict.reasons.map((reason) => ({ policy, ...reason }));
      return verdicts.shared({
        name: identityOf(arrival.policy.object).name,
        policy,
        compliant: lost ? "Unknown" : verdict.compliant,
        remediationAction: isEnforced(arrival) ? "enforce" : "inform",
        relatedObjects: lost ? [] : verdict.relatedObjects,
        causes: [...new Set(reasons.map((reason) => causes.indexOf(reason)))],
      });
    });
    const states = lost ? ["Unknown" as const] : own.map(({ compliant }) => compliant);
    return {
      name,
      source,
      ...(states.length > 0 && { compliant: worstOf(states) }),
      ...(unreachable !== undefined && { unreachable }),
      ...(snapshot && { snapshot }),
      policies: own.toSorted((a, b) => a.policy - b.policy),
    };
  }

  const clusters = await surveyFleet(survey, { open: (cluster) => cluster.open(), finish }, progress);
  return {
    ...inReadingOrder(clusters, causes.items),
    policies: policies.map(describePolicy),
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
  met: readonly Cause[],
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

function describePolicy({ object, origin }: Sourced): AuditedPolicy {
  const { name, namespace, kind } = identityOf(object);
  const { file, line } = origin(["metadata", "name"]);
  const annotation = (field: "standards" | "categories" | "controls"): Annotation => {
    const text =
      stringAt(object, "metadata", "annotations", `policy.open-cluster-management.io/${field}`) ?? "";
    const values = text
      .split(",")
      .map((value) => value.trim())
      .filter(Boolean);
    return { values, default: values.join() === POLICY_COLLECTIONS[field].join() };
  };
  return {
    name,
    namespace,
    kind: kind === "Policy" ? kind : "ConfigurationPolicy",
    disabled: kind === "Policy" && valueAt(object, "spec", "disabled") === true,
    standards: annotation("standards"),
    categories: annotation("categories"),
    controls: annotation("controls"),
    file,
    line,
  };
}

function summaryOf(clusters: readonly ClusterAudit[], { plan, policies }: Survey): AuditResult["summary"] {
  const counts = { Compliant: 0, NonCompliant: 0, Pending: 0, Unknown: 0 };
  const verdicts = clusters.flatMap((cluster) => cluster.policies);
  for (const { compliant } of verdicts) counts[compliant]++;
  const complete = plan.gaps.length === 0 && verdicts.length > 0;
  return {
    ...counts,
    notPlaced: clusters.length * policies.length - verdicts.length,
    verdict: worstOf([...clusters.map(({ compliant }) => compliant), complete ? "Compliant" : "Unknown"]),
    complete,
  };
}
