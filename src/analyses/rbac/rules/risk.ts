// The form shared by the rules that report one power.
import { grantSite, ruleSite } from "../../../apis/rbac/chain.ts";
import { isOwn, type Holder, type Proof } from "../../../apis/rbac/holder.ts";
import type { RbacSite } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { isPublic, type Subject } from "../../../apis/rbac/subjects.ts";
import type { Severity } from "../../../core/finding.ts";
import type { Group } from "../../../core/groups.ts";
import { inWords } from "../../../core/words.ts";
import { CLUSTER_WIDE, describeScopes } from "../../../model/access.ts";
import type { Rule, RuleInfo, Violation } from "../../../model/rule.ts";
import { groupByOwner } from "./grouping.ts";

interface Risk extends RuleInfo {
  readonly power: (holder: Holder, scope: string, review: Review) => Proof | undefined;
  /** Follows "can". */
  readonly ability: string;
  /** Within an ordinary namespace. Most powers are everyday there. */
  readonly namespacedSeverity?: Severity;
}

interface Case {
  readonly subject: Subject;
  readonly scope: string;
  readonly proof: Proof;
  readonly site: RbacSite;
}

/** One finding for each rule that gives the power, however many subjects and namespaces share that rule. */
export function riskRule(risk: Risk): Rule<Review> {
  const { power: _power, ability: _ability, namespacedSeverity: _severity, ...info } = risk;
  return {
    ...info,
    check: (review) =>
      groupByOwner(casesOf(risk, review), ({ site, scope, proof }) => [
        ruleSite(proof) ?? site.source,
        String(isWide(scope)),
      ]).map((cases) => violation(risk, cases)),
  };
}

/** The control plane's accounts and secrets are in kube-system. */
function isWide(scope: string): boolean {
  return scope === CLUSTER_WIDE || scope === "kube-system";
}

function* casesOf(risk: Risk, review: Review): Generator<Case> {
  for (const { holder, scope } of review.seats) {
    const proof = risk.power(holder, scope, review);
    if (!proof || !isOwn(proof, holder, scope)) continue;
    // `edit` and `admin` are meant for a namespace. Bound more widely, their route to cluster-admin says it all.
    const isWorthSaying = isWide(scope) && !review.adminRoutes.has(holder.subject.id);
    const site = ruleSite(proof) ?? (isWorthSaying ? grantSite(proof) : undefined);
    if (site) yield { subject: holder.subject, scope, proof, site };
  }
}

function violation(risk: Risk, cases: Group<Case>): Violation {
  const [{ site, scope, proof }] = cases;
  const names = proof[0].rule.resourceNames;
  const subjects = cases.map(({ subject }) => subject.id);
  const where = describeScopes(cases.map((one) => one.scope));
  return {
    ...site,
    subjects,
    message: `${inWords(subjects)} can ${risk.ability} ${where}${names.length > 0 ? `, limited to ${inWords(names)}` : ""}`,
    hint: risk.fix,
    severity: isWide(scope) ? wideSeverity(risk, cases) : (risk.namespacedSeverity ?? "info"),
  };
}

function wideSeverity(risk: Risk, cases: readonly Case[]): Severity {
  const isOpenToAll = ({ subject, proof }: Case): boolean =>
    isPublic(subject) && proof[0].rule.resourceNames.length === 0;
  return cases.some(isOpenToAll) ? "error" : risk.severity;
}
