import { isPermitted } from "../../../apis/rbac/coverage.ts";
import type { Route } from "../../../apis/rbac/graph.ts";
import type { Holder } from "../../../apis/rbac/holder.ts";
import type { Rbac } from "../../../apis/rbac/model.ts";
import { handles, type AccessMove } from "../../../apis/rbac/moves.ts";
import { effectivePermissions, heldIn } from "../../../apis/rbac/permissions.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { ALL_ACCOUNTS } from "../../../apis/rbac/subjects.ts";
import { append } from "../../../core/groups.ts";
import { inWords } from "../../../core/words.ts";
import { describePermission, describeScopes } from "../../../model/access.ts";
import type { Rule } from "../../../model/rule.ts";
import { chainOf, groupByOwner, siteToFix } from "./grouping.ts";

export const identityTakeover: Rule<Review> = {
  id: "rbac/identity-takeover",
  severity: "warning",
  title: "A subject can act as another that may do more",
  explanation:
    "The subject can impersonate or get a token for an identity that it names, or run pods as an " +
    "account that has rights outside the account's own namespace, and that identity holds something " +
    "that the subject lacks. Becoming an ordinary account of a namespace that one already edits is " +
    "not reported. It is a note when it needs a suitable pod to be running.",
  fix: "narrow the permission, or move the account to a namespace that fewer can write to",
  cis: ["Kubernetes 5.1.4"],
  nist: ["AC-6(10)"],
  *check(review) {
    const cases = takeovers(review).flatMap((route) => {
      const site = siteToFix(route.act.proof, review);
      return site ? [{ route, site }] : [];
    });
    const groups = groupByOwner(cases, ({ route }) => [
      route.act.proof[0].grant.binding,
      route.onward.subject.id,
    ]);
    for (const group of groups) {
      const [{ route, site }] = group;
      const subjects = group.map((one) => one.route.subject.id);
      yield {
        ...site,
        severity: route.isChancy ? "info" : "warning",
        subjects,
        message: `${inWords(subjects)} can act as ${route.onward.subject.id}, which ${route.onward.act.action}`,
        hint: this.fix,
        related: chainOf(route),
      };
    }
  },
};

type Takeover = Route & { readonly onward: Route };

/** The first worthwhile move of each subject. Those that reach cluster-admin are reported for that. */
function takeovers({ graph, rbac, adminRoutes }: Review): Takeover[] {
  const prizes = new Map<string, Holder[]>();
  for (const holder of graph.holders.values()) {
    const { id, kind, name } = holder.subject;
    if (kind === "Role" || name.startsWith(ALL_ACCOUNTS)) continue;
    const reachesOut = [...holder.own.keys()].some((scope) => scope !== holder.subject.namespace);
    for (const handle of reachesOut ? handles(holder) : [id]) append(prizes, handle, holder);
  }
  const found = new Map<string, Takeover>();
  for (const move of graph.moves.toSorted((a, b) => Number(a.isChancy ?? 0) - Number(b.isChancy ?? 0))) {
    const { from } = move;
    if (from.kind === "Role" || found.has(from.id) || adminRoutes.has(from.id)) continue;
    const onward = firstGain(rbac, move, prizes);
    if (onward) found.set(from.id, { subject: from, act: move, onward, isChancy: move.isChancy === true });
  }
  return [...found.values()];
}

function firstGain(
  rbac: Rbac,
  move: AccessMove,
  prizes: ReadonlyMap<string, readonly Holder[]>,
): Route | undefined {
  for (const { subject, own } of move.targets.flatMap((target) => prizes.get(target) ?? [])) {
    const isNamed = move.targets.includes(subject.id);
    for (const [scope, grants] of own) {
      if (!isNamed && scope === subject.namespace) continue;
      const held = heldIn(rbac, move.from, scope);
      const gain = effectivePermissions(grants).find(({ rule }) => !isPermitted(rule, held));
      if (!gain) continue;
      const action = `may ${describePermission(gain.rule)} ${describeScopes([scope])}`;
      return { subject, act: { action, proof: [gain] }, isChancy: false };
    }
  }
  return undefined;
}
