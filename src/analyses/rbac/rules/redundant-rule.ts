import { isPermitted, sharesTuple } from "../../../apis/rbac/coverage.ts";
import { roleKey, type PolicyRule } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { inWords } from "../../../core/words.ts";
import { CLUSTER_WIDE } from "../../../model/access.ts";
import type { Rule, Violation } from "../../../model/rule.ts";

export const redundantRule: Rule<Review> = {
  id: "rbac/redundant-rule",
  severity: "warning",
  title: "Other rules already give all that a rule gives",
  explanation:
    "Whoever removes one copy to revoke a permission revokes nothing. All the rules that are reported " +
    "can be removed together without changing any answer. It is a note when a Role's rule is covered " +
    "by what each of its subjects holds cluster-wide.",
  fix: "remove the rule",
  nist: ["AC-6(7)"],
  *check(review) {
    for (const rules of review.rbac.written) {
      const whole = rules.filter(isWhole);
      // Rules that one other covers go first, since they are the plainest to remove.
      const kept = pruned(pruned(whole, isCoveredByOne), isPermitted);
      const staying = [...kept];
      for (const rule of whole.filter((one) => !kept.has(one))) yield* coveredInRole(rule, staying);
      for (const rule of kept) yield* coveredClusterWide(rule, review);
    }
  },
};

/** Later rules go first, so that of two copies the earlier stays. */
function pruned(rules: Iterable<PolicyRule>, isSpare: typeof isPermitted): Set<PolicyRule> {
  const kept = new Set(rules);
  for (const rule of [...kept].toReversed()) {
    const others = [...kept].filter((other) => other !== rule && sharesTuple(rule, other));
    if (others.length > 0 && isSpare(rule, others)) kept.delete(rule);
  }
  return kept;
}

const isCoveredByOne: typeof isPermitted = (rule, others) =>
  others.some((other) => isPermitted(rule, [other]));

function isWhole({ verbs, apiGroups, resources, nonResourceURLs }: PolicyRule): boolean {
  return verbs.length > 0 && (nonResourceURLs.length > 0 || (apiGroups.length > 0 && resources.length > 0));
}

function* coveredInRole(rule: PolicyRule, kept: readonly PolicyRule[]): Generator<Violation> {
  const single = kept.find((other) => isPermitted(rule, [other]));
  const covering = single ? [single] : kept.filter((other) => sharesTuple(rule, other));
  const how = single && isPermitted(single, [rule]) ? "repeats" : "is covered by";
  if (!rule.site) return;
  yield {
    ...rule.site,
    message: `${nameOf(rule)} of ${describeIdentity(rule.owner)} ${how} ${inWords(covering.map(nameOf))}`,
    hint: "remove the rule",
    related: covering.map((other) => ({ message: `${nameOf(other)} stays`, ...other.site })),
  };
}

function* coveredClusterWide(rule: PolicyRule, { rbac, grantsOfRole }: Review): Generator<Violation> {
  const role = rule.owner.kind === "Role" ? rbac.roles.get(roleKey(rule.owner)) : undefined;
  const grants = role?.written.includes(rule) ? (grantsOfRole.get(role) ?? []) : [];
  const covering = grants.map(({ subject }) =>
    (rbac.bySubject.get(subject.id)?.get(CLUSTER_WIDE) ?? [])
      .flatMap((wider) => wider.role?.rules ?? [])
      .find((other) => isPermitted(rule, [other])),
  );
  const [first] = covering;
  if (!rule.site || !first || covering.includes(undefined)) return;
  yield {
    ...rule.site,
    severity: "info",
    message: `${nameOf(rule)} of ${describeIdentity(rule.owner)} is covered, for all of its subjects, by ${describeIdentity(first.owner)}`,
    hint: "remove the rule, or the cluster-wide one if this namespace is all that is needed",
    related: [{ message: `${describeIdentity(first.owner)} gives it cluster-wide`, ...first.site }],
  };
}

function nameOf({ site }: PolicyRule): string {
  return `rules[${site?.path[1]}]`;
}
