// Permissions gained, lost and retained, subject by subject.
import { causeOf, causeOfRetention, leftoversBehind, sideOf, spoken } from "../../../apis/rbac/blame.ts";
import { permissionsLeft } from "../../../apis/rbac/coverage.ts";
import {
  roleKey,
  type Grant,
  type Justification,
  type Rbac,
  type RbacSite,
  type Role,
} from "../../../apis/rbac/model.ts";
import { gainedPermissions, type EffectivePermission } from "../../../apis/rbac/permissions.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import { describeBinding } from "../../../apis/rbac/wording.ts";
import { groupBy } from "../../../core/groups.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { oncePer } from "../../../core/memo.ts";
import { sameValue } from "../../../core/value.ts";
import { describeScopes } from "../../../model/access.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { Detail, RawChange } from "../../../model/diff/raw-change.ts";
import { reasonsOf } from "../../../model/diff/rollout.ts";
import { on, type SideName, type SidePosition } from "../../../model/diff/sides.ts";
import { hopsTo, type Placed } from "../../../model/placed.ts";
import { headline, linesFor } from "./permission-words.ts";

export function accessChanges(place: DestinationDiff, { before, declared, live }: States): RawChange[] {
  const gained = difference(before.rbac, live.rbac);
  const retained = live === declared ? [] : without(difference(declared.rbac, live.rbac), gained);
  const bySubject = (permissions: readonly EffectivePermission[]): Held[] => [
    ...groupBy(permissions, ({ subject }) => subject.id).values(),
  ];
  return [
    ...bySubject(gained).map((held) => changeOf("gained", held, place)),
    ...bySubject(difference(live.rbac, before.rbac)).map((held) => changeOf("lost", held, place)),
    ...bySubject(retained).map((held) => retentionOf(held, place)),
    ...unknownRoles(before.rbac, declared.rbac, "head", place),
    ...unknownRoles(declared.rbac, before.rbac, "base", place),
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
    return permissionsLeft(
      held.permission,
      taken.map(({ permission }) => permission),
    ).map((permission) => ({ ...held, permission }));
  });
}

function detailsOf(held: Held, side: SideName, place: DestinationDiff): Detail[] {
  const lines = linesFor(held);
  const routes = groupBy(
    lines.map(({ first }) => first),
    routeOf,
  );
  return [
    ...[...routes].map(([message, [{ grant }]]) => ({
      message,
      at: grant.site && on(sideOf(grant.site.source, place, side), grant.site.source.origin(grant.site.path)),
    })),
    ...(headline(lines, held) === lines[0]?.text ? [] : lines.map(({ text }) => ({ message: text }))),
  ];
}

function routeOf({ grant }: Justification): string {
  const deployers = grant.site ? hopsTo(grant.site.source as Placed) : [];
  return `via ${[...deployers, describeBinding(grant.binding), describeIdentity(grant.binding.roleRef)].join(" > ")}`;
}

function changeOf(effect: "gained" | "lost", held: Held, place: DestinationDiff): RawChange {
  const side = effect === "gained" ? "head" : "base";
  const [lines, subject] = [linesFor(held), held[0].subject.id];
  const evidence = lines.map(({ first }) => first);
  return {
    area: "access",
    effect,
    severity: effect === "gained" ? (lines[0]?.level ?? "low") : "low",
    subject,
    message: `${spoken(subject)} ${effect === "gained" ? "gains" : "loses"} ${headline(lines, held)}`,
    at: causeOf(evidence.slice(0, 1), side, place),
    details: detailsOf(held, side, place),
  };
}

function retentionOf(held: Held, place: DestinationDiff): RawChange {
  const [lines, subject] = [linesFor(held), held[0].subject.id];
  const { details, hint } = reasonsOf(leftoversBehind(held, place));
  return {
    area: "access",
    effect: "retained",
    severity: "high",
    subject,
    message: `${spoken(subject)} keeps ${headline(lines, held)}`,
    at: causeOfRetention(held, place),
    details: [...details, ...detailsOf(held, "head", place)],
    hint,
  };
}

/** Bindings of `to` alone, to roles that no source defines. A cluster may well have those roles. */
function unknownRoles(from: Rbac, to: Rbac, side: SideName, place: DestinationDiff): RawChange[] {
  const keyOf = ({ subject, binding }: Grant): string =>
    [subject.id, binding.scope, roleKey(binding.roleRef)].join("\n");
  const open = to.grants.filter(({ role, site }) => !role && site);
  const known = new Set(open.length > 0 ? from.grants.map(keyOf) : []);
  const fresh = groupBy(
    open.filter((grant) => !known.has(keyOf(grant))),
    ({ subject, binding }) => `${subject.id}\n${binding.roleRef.name}`,
  );
  return [...fresh.values()].map((grants): RawChange => {
    const [{ subject, binding, site }] = grants;
    const sites = [site as RbacSite, { source: (site as RbacSite).source, path: ["roleRef"] }];
    const stays =
      side === "base"
        ? place.leftovers.filter(({ placed }) => placed.origin === sites[0]?.source.origin)
        : [];
    const verb = side === "head" ? "is now" : stays.length > 0 ? "stays" : "is no longer";
    const role = `${describeIdentity(binding.roleRef)} ${describeScopes(grants.map((grant) => grant.binding.scope))}`;
    return {
      area: "access",
      effect: stays.length > 0 ? "retained" : "unknown",
      severity: verb === "is no longer" ? "low" : "medium",
      subject: subject.id,
      message: `${spoken(subject.id)} ${verb} bound to ${role}, which no source defines`,
      at: place.causeOf(side, sites) as SidePosition,
      ...(stays.length > 0
        ? reasonsOf(stays)
        : { hint: "add the role to the sources, to see what it grants" }),
    };
  });
}
