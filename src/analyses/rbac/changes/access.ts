// Permissions gained, lost and retained, subject by subject.
import { groupBy } from "../../../core/groups.ts";
import { identityOf } from "../../../core/identity.ts";
import { oncePer } from "../../../core/memo.ts";
import type { Sourced } from "../../../core/origin.ts";
import type { Placed } from "../../../model/placed.ts";
import { sameValue } from "../../../core/value.ts";
import { subtract } from "../../../apis/rbac/coverage.ts";
import {
  roleKey,
  type Evidence,
  type Grant,
  type Rbac,
  type Role,
  type Site,
} from "../../../apis/rbac/model.ts";
import { gainedPermissions, type EffectivePermission } from "../../../apis/rbac/permissions.ts";
import { describeBinding, describeRole, describeScopes } from "../../../apis/rbac/wording.ts";
import { on, type Cause } from "../../../engine/diff/blame.ts";
import type { Detail, Draft } from "../../../engine/diff/draft.ts";
import { headline, linesFor } from "./permission-words.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import { explain, type Leftover } from "../../../engine/diff/rollout.ts";
import type { Scene } from "../../../engine/diff/scene.ts";
import { opposite, type SideName } from "../../../engine/diff/sides.ts";

export function accessChanges(scene: Scene, { before, declared, live }: States): Draft[] {
  const gained = difference(before.rbac, live.rbac);
  const retained = live === declared ? [] : without(difference(declared.rbac, live.rbac), gained);
  const bySubject = (permissions: readonly EffectivePermission[]): Held[] => [
    ...groupBy(permissions, ({ subject }) => subject.id).values(),
  ];
  return [
    ...bySubject(gained).map((held) => changeOf("gained", held, scene)),
    ...bySubject(difference(live.rbac, before.rbac)).map((held) => changeOf("lost", held, scene)),
    ...bySubject(retained).map((held) => retentionOf(held, scene)),
    ...unknownRoles(before.rbac, declared.rbac, "head", scene),
    ...unknownRoles(declared.rbac, before.rbac, "base", scene),
  ];
}

type Held = [EffectivePermission, ...EffectivePermission[]];

/** Most subjects hold the same rules on both sides, which is far quicker to see than that nothing is new. */
function difference(from: Rbac, to: Rbac): EffectivePermission[] {
  // Thousands of grants share a few large roles.
  const isSameAs = oncePer((role: Role) => oncePer((other: Role) => haveSameRules(role, other)));
  const isSame = ({ role }: Grant, other: Grant | undefined): boolean =>
    other !== undefined && (role && other.role ? isSameAs(role)(other.role) : role === other.role);
  const touched = [...to.bySubject].filter(([id, byScope]) =>
    [...byScope].some(([scope, grants]) =>
      grants.some((grant, i) => !isSame(grant, from.bySubject.get(id)?.get(scope)?.[i])),
    ),
  );
  return gainedPermissions(from, { ...to, bySubject: new Map(touched) });
}

const FIELDS = ["verbs", "apiGroups", "resources", "resourceNames", "nonResourceURLs"] as const;

function haveSameRules({ rules }: Role, other: Role): boolean {
  return (
    rules.length === other.rules.length &&
    rules.every((rule, i) => FIELDS.every((field) => sameValue(rule[field], other.rules[i]?.[field])))
  );
}

function without(
  permissions: readonly EffectivePermission[],
  others: readonly EffectivePermission[],
): EffectivePermission[] {
  const bySubject = groupBy(others, ({ subject }) => subject.id);
  return permissions.flatMap((held) => {
    const taken = (bySubject.get(held.subject.id) ?? []).filter(
      ({ scope }) => scope === held.scope || !scope,
    );
    return subtract(
      held.permission,
      taken.map(({ permission }) => permission),
    ).map((permission) => ({ ...held, permission }));
  });
}

/** `Group support`. */
export function spoken(id: string): string {
  return id.replace("/", " ");
}

/** The fields that make a permission what it is. */
function sitesOf({ grant, rule }: Evidence): Site[] {
  const { source } = grant.binding;
  const role = rule.site?.source;
  const isAggregated = role && grant.role && roleKey(rule.owner) !== roleKey(grant.role);
  return [
    grant.site,
    rule.site,
    source && { source, path: ["roleRef"] },
    source && { source, path: ["metadata", "namespace"] },
    isAggregated ? { source: role, path: ["metadata", "labels"] } : undefined,
  ].filter((site) => site !== undefined);
}

export function quotesOf(evidence: readonly Evidence[]): Sourced[] {
  return [...new Set(evidence.flatMap(sitesOf).map(({ source }) => source))];
}

/** The side in whose files an object of the live state is written. */
export function sideOf(source: Sourced, { stale }: Scene, side: SideName): SideName {
  return stale.has(source) ? "base" : side;
}

/** The edited line behind some evidence. */
export function causeOf(evidence: readonly Evidence[], side: SideName, scene: Scene): Cause {
  const own = evidence.flatMap(sitesOf).filter(({ source }) => sideOf(source, scene, side) === side);
  // Where Kubernetes ships both the grant and the rule, some edited role must have joined them.
  const editedRole = (each: SideName): Cause | undefined => {
    const source = scene.pairs
      .flatMap((pair) => pair[each])
      .find(({ object }) => identityOf(object).kind.includes("Role"));
    return source && scene.causeOf(each, [{ source, path: [] }]);
  };
  const unedited = (): Cause | undefined => {
    const [other] = evidence.flatMap(sitesOf);
    return other && on(sideOf(other.source, scene, side), other.source.origin(other.path));
  };
  return (scene.causeOf(side, own) ?? editedRole(side) ?? editedRole(opposite(side)) ?? unedited()) as Cause;
}

function detailsOf(held: Held, side: SideName, scene: Scene): Detail[] {
  const lines = linesFor(held);
  const routes = groupBy(
    lines.map(({ first }) => first),
    routeOf,
  );
  return [
    ...[...routes].map(([message, [{ grant }]]) => ({
      message,
      at: grant.site && on(sideOf(grant.site.source, scene, side), grant.site.source.origin(grant.site.path)),
    })),
    ...(headline(lines, held) === lines[0]?.text ? [] : lines.map(({ text }) => ({ message: text }))),
  ];
}

function routeOf({ grant }: Evidence): string {
  const policy = (grant.site?.source as Placed | undefined)?.via?.policy;
  return `via ${policy ? `policy ${policy} > ` : ""}${describeBinding(grant.binding)} > ${describeRole(grant.binding.roleRef)}`;
}

function changeOf(effect: "gained" | "lost", held: Held, scene: Scene): Draft {
  const side = effect === "gained" ? "head" : "base";
  const [lines, subject] = [linesFor(held), held[0].subject.id];
  const evidence = lines.map(({ first }) => first);
  return {
    area: "access",
    effect,
    severity: effect === "gained" ? (lines[0]?.level ?? "low") : "low",
    subject,
    message: `${spoken(subject)} ${effect === "gained" ? "gains" : "loses"} ${headline(lines, held)}`,
    at: causeOf(evidence.slice(0, 1), side, scene),
    details: detailsOf(held, side, scene),
  };
}

/** What keeps some evidence alive. */
export function leftoversBehind(evidence: readonly Evidence[], { leftovers }: Scene): Leftover[] {
  const sources = new Set(quotesOf(evidence));
  const direct = leftovers.filter(({ placed }) => sources.has(placed));
  // Otherwise it is a label or a selector of aggregation that stays.
  return direct.length > 0 ? direct : leftovers.filter(({ placed }) => placed.object.kind === "ClusterRole");
}

export function reasonsOf(leftovers: readonly Leftover[]): { details: Detail[]; hint: string } {
  const reasons = leftovers.map(explain);
  return {
    details: [...new Set(reasons.map(({ cause }) => `not revoked: ${cause}`))].map((message) => ({
      message,
    })),
    hint: [...new Set(reasons.map(({ fix }) => fix))].join("; ") || "delete what grants it from the clusters",
  };
}

function retentionOf(held: Held, scene: Scene): Draft {
  const [lines, subject] = [linesFor(held), held[0].subject.id];
  const { details, hint } = reasonsOf(leftoversBehind(held, scene));
  return {
    area: "access",
    effect: "retained",
    severity: "high",
    subject,
    message: `${spoken(subject)} keeps ${headline(lines, held)}`,
    at: causeOfRetention(held, scene),
    details: [...details, ...detailsOf(held, "head", scene)],
    hint,
  };
}

export function causeOfRetention(evidence: readonly Evidence[], scene: Scene): Cause {
  const sites = evidence.flatMap(sitesOf).filter(({ source }) => sideOf(source, scene, "head") === "base");
  return scene.causeOf("base", sites) ?? causeOf(evidence, "base", scene);
}

/** Bindings of `to` alone, to roles that no source defines. A cluster may well have those roles. */
function unknownRoles(from: Rbac, to: Rbac, side: SideName, scene: Scene): Draft[] {
  const keyOf = ({ subject, binding }: Grant): string =>
    [subject.id, binding.scope, roleKey(binding.roleRef)].join("\n");
  const open = to.grants.filter(({ role, site }) => !role && site);
  const known = new Set(open.length > 0 ? from.grants.map(keyOf) : []);
  const fresh = groupBy(
    open.filter((grant) => !known.has(keyOf(grant))),
    ({ subject, binding }) => `${subject.id}\n${binding.roleRef.name}`,
  );
  return [...fresh.values()].map((grants): Draft => {
    const [{ subject, binding, site }] = grants;
    const sites = [site as Site, { source: (site as Site).source, path: ["roleRef"] }];
    const stays =
      side === "base"
        ? scene.leftovers.filter(({ placed }) => placed.origin === sites[0]?.source.origin)
        : [];
    const verb = side === "head" ? "is now" : stays.length > 0 ? "stays" : "is no longer";
    const role = `${describeRole(binding.roleRef)} ${describeScopes(grants.map((grant) => grant.binding.scope))}`;
    return {
      area: "access",
      effect: stays.length > 0 ? "retained" : "unknown",
      severity: verb === "is no longer" ? "low" : "medium",
      subject: subject.id,
      message: `${spoken(subject.id)} ${verb} bound to ${role}, which no source defines`,
      at: scene.causeOf(side, sites) as Cause,
      ...(stays.length > 0
        ? reasonsOf(stays)
        : { hint: "add the role to the sources, to see what it grants" }),
    };
  });
}
