import { isPermitted } from "../../../apis/rbac/coverage.ts";
import { BUILTIN_GROUPS } from "../../../apis/rbac/known-resources.ts";
import { looksTemplated, type PolicyRule } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import type { ApiResource } from "../../../core/api-resources.ts";
import { describeIdentity } from "../../../core/identity.ts";
import type { Path } from "../../../core/value.ts";
import { CLUSTER_WIDE } from "../../../model/access.ts";
import type { Rule } from "../../../model/rule.ts";

interface Flaw {
  readonly rule: PolicyRule;
  /** Within the rule. */
  readonly at: Path;
  readonly problem: string;
  readonly hint: string;
}

export const ineffectiveRule: Rule<Review> = {
  id: "rbac/ineffective-rule",
  severity: "warning",
  title: "Part of a rule can never match a request",
  explanation:
    "A star is a wildcard only as a whole entry, or in `*/SUBRESOURCE`, and never in `resourceNames`. " +
    "A POST has no name for `resourceNames` to match. A Role cannot reach resources that have no " +
    "namespace, nor can a RoleBinding give `nonResourceURLs`. Aggregation replaces a ClusterRole's " +
    "own rules.",
  fix: "correct the rule, or remove it",
  nist: ["AC-6(7)"],
  *check(review) {
    const flawsOf = (rule: PolicyRule, siblings: readonly PolicyRule[]): Flaw[] => [
      ...literalStars(rule),
      ...namedCreate(rule, siblings),
      ...outOfScope(rule, review.resources),
    ];
    const found = [
      ...review.rbac.written.flatMap((rules) => rules.flatMap((rule) => flawsOf(rule, rules))),
      ...unusedByRole(review),
    ];
    for (const {
      rule: { site, owner },
      at,
      problem,
      hint,
    } of found) {
      if (site)
        yield {
          source: site.source,
          path: [...site.path, ...at],
          message: `in ${describeIdentity(owner)}, ${problem}`,
          hint,
        };
    }
  },
};

function* literalStars(rule: PolicyRule): Generator<Flaw> {
  // Admission, not RBAC, asks for signers by names such as `example.com/*`.
  const names = rule.resources.includes("signers") ? [] : (["resourceNames"] as const);
  for (const field of ["apiGroups", "resources", ...names] as const) {
    const isWildcard = (entry: string): boolean =>
      (field !== "resourceNames" && entry === "*") || (field === "resources" && /^\*\/[^*]+$/.test(entry));
    const index = rule[field].findIndex(
      (entry) => entry.includes("*") && !isWildcard(entry) && !looksTemplated(entry),
    );
    const hint =
      field === "resourceNames"
        ? "list the names, or remove resourceNames to mean any"
        : "list each one in full";
    if (index >= 0)
      yield { rule, at: [field, index], problem: `the star in "${rule[field][index]}" is no wildcard`, hint };
  }
}

function* namedCreate(rule: PolicyRule, siblings: readonly PolicyRule[]): Generator<Flaw> {
  const { verbs, resources, resourceNames } = rule;
  if (resourceNames.length === 0 || !verbs.includes("create") || resources.some((one) => /[/*]/.test(one)))
    return;
  // An extension may put any name into the reviews that it asks for.
  if (!rule.apiGroups.every((group) => BUILTIN_GROUPS.has(group))) return;
  // A PUT or a server-side apply that creates does carry the name.
  const isMet = (permission: PolicyRule): boolean => isPermitted(permission, siblings);
  if (["patch", "update"].some((verb) => isMet({ ...rule, verbs: [verb] }))) return;
  if (isMet({ ...rule, verbs: ["create"], resourceNames: [] })) return;
  const problem = "create never matches, since a new object's name is not known when it is authorized";
  yield {
    rule,
    at: ["verbs", verbs.indexOf("create")],
    problem,
    hint: "grant create in a rule without resourceNames",
  };
}

/** A request for a Namespace counts as inside it, and `bind` on a ClusterRole is asked in the binding's namespace. */
const REACHABLE = new Set(["namespaces", "clusterroles"]);

function* outOfScope(rule: PolicyRule, resources: readonly ApiResource[]): Generator<Flaw> {
  // Admission plugins ask for `use` within a namespace, whatever the resource's scope.
  if (rule.owner.kind !== "Role" || rule.verbs.includes("use") || rule.apiGroups.includes("*")) return;
  const index = rule.resources.findIndex((entry) => {
    const [name = ""] = entry.split("/");
    const served = resources.filter(({ plural, group }) => plural === name && rule.apiGroups.includes(group));
    return served.length > 0 && !REACHABLE.has(name) && served.every(({ isNamespaced }) => !isNamespaced);
  });
  const problem = `${rule.resources[index]} cannot be reached, since they have no namespace`;
  if (index >= 0)
    yield {
      rule,
      at: ["resources", index],
      problem,
      hint: "grant them by a ClusterRole and a ClusterRoleBinding",
    };
}

function* unusedByRole({ rbac, grantsOfRole, isComplete, borrowed }: Review): Generator<Flaw> {
  const clusterRoles = [...rbac.roles.values()].filter(({ kind }) => kind === "ClusterRole");
  const boundWidely = new Set(
    clusterRoles
      .filter((role) => grantsOfRole.get(role)?.some(({ binding }) => binding.scope === CLUSTER_WIDE))
      .flatMap(({ rules }) => rules),
  );
  for (const role of clusterRoles) {
    const replaced = role.written.find((rule) => rule.site && !role.rules.includes(rule));
    const hint = "move them to a role that the aggregationRule selects";
    if (replaced)
      yield { rule: replaced, at: [], problem: "aggregation replaces the rules written here", hint };
    const paths = role.written.find((rule) => rule.nonResourceURLs.length > 0 && !boundWidely.has(rule));
    const problem = "nonResourceURLs give nothing, since only RoleBindings name the role";
    if (paths?.site && isComplete && grantsOfRole.has(role) && !borrowed.has(paths.site.source))
      yield { rule: paths, at: ["nonResourceURLs"], problem, hint: "grant them by a ClusterRoleBinding" };
  }
}
