import { append } from "../../core/groups.ts";
import { describeIdentity } from "../../core/identity.ts";
import { mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { isFragment, type Placed } from "../../model/placed.ts";
import { admit, isRejected, storedName } from "./admit.ts";
import { aggregate } from "./aggregation.ts";
import {
  roleKey,
  type Binding,
  type Grant,
  type PolicyRule,
  type Rbac,
  type RbacDefect,
  type Role,
  type RoleName,
} from "./model.ts";
import { readLabels, readRoleRef, readRules, readSelectors, readSubjects } from "./read.ts";
import { AUTOUPDATE } from "./reads.ts";
import bootstrap from "./bootstrap.generated.json" with { type: "json" };

/** One statement of an object. Several add up: the bootstrap's, and those of each source or policy. */
interface Part {
  readonly name: RoleName;
  readonly object: ValueMap;
  /** Undefined for the bootstrap's. */
  readonly source: Placed | undefined;
}

type Parts = [Part, ...Part[]];

const BOOTSTRAP = (bootstrap.items as readonly unknown[] as readonly ValueMap[]).map((object): Part => {
  const [name = "", namespace = ""] = ["name", "namespace"].map((key) => stringAt(object, "metadata", key));
  return { name: { kind: object.kind as string, namespace, name }, object, source: undefined };
});

/**
 * Indexes what a cluster authorizes once it has been sent these objects. A review also counts those of `asMeant`,
 * which the server rejects as they stand: whoever corrects the mistake makes the rest of them live.
 */
export function buildRbac(objects: readonly Placed[], asMeant: readonly Placed[] = []): Rbac {
  const gaps: RbacDefect[] = [];
  const stored = storedObjects(objects, new Set(asMeant), gaps);
  const written = new Map<Placed, PolicyRule[]>();
  for (const source of objects) {
    const name = source.intent === "forbidden" ? undefined : storedName(source);
    if (name && isRole(name)) written.set(source, readRules(source.object, name, source));
  }
  const roles = buildRoles(
    stored.filter(([{ name }]) => isRole(name)),
    written,
  );
  const grants = stored.flatMap((parts) => (isRole(parts[0].name) ? [] : grantsOf(parts, roles, gaps)));
  const [rolesByNamespace, byScope] = [new Map<string, Role[]>(), new Map<string, Grant[]>()];
  for (const role of roles.values()) append(rolesByNamespace, role.namespace, role);
  for (const grant of grants) append(byScope, grant.binding.scope, grant);
  return {
    objects,
    roles,
    rolesByNamespace,
    grants,
    byScope,
    bySubject: indexGrants(grants),
    written: [...written.values()],
    gaps: [...gaps, ...disputedRoles(objects, grants)],
  };
}

/** Outside a policy, a role is only expected when other roots define it in different ways. */
function disputedRoles(objects: readonly Placed[], grants: readonly Grant[]): RbacDefect[] {
  const names = objects.flatMap((one) => (one.intent === "expected" && !one.via && storedName(one)) || []);
  const disputed = new Set(names.map(roleKey));
  const bindings = new Set(grants.filter(({ role }) => !role).map(({ binding }) => binding));
  return [...bindings].flatMap(({ source, roleRef }): RbacDefect[] => {
    if (!source || !disputed.has(roleKey(roleRef))) return [];
    const message = `other roots define ${describeIdentity(roleRef)} in different ways`;
    const hint = "say in fleetward.yaml which sources go to the same clusters";
    const gap = {
      cause: "undecided",
      mayHide: [{ group: RBAC_GROUP, kind: roleRef.kind, name: roleRef.name }],
    } as const;
    return [{ kind: "unknown", source, path: ["roleRef", "name"], message, hint, gap }];
  });
}

function isRole({ kind }: RoleName): boolean {
  return kind.endsWith("Role");
}

function hasParts(parts: Part[]): parts is Parts {
  return parts.length > 0;
}

function storedObjects(
  objects: readonly Placed[],
  asMeant: ReadonlySet<Placed>,
  gaps: RbacDefect[],
): Parts[] {
  const stored = new Map<string, Part[]>(BOOTSTRAP.map((part) => [roleKey(part.name), [part]]));
  for (const [index, source] of objects.entries()) {
    if (source.intent !== "applied") continue;
    const verdict = admit(source);
    for (const gap of verdict.gaps) gaps.push(gap);
    const name = (verdict.counts || asMeant.has(source)) && storedName(source);
    if (!name) continue;
    // Each object that has only a generateName is a new one. A rejected binding may name another role than its namesake.
    const isApart = !name.name || (!verdict.counts && !isRole(name));
    append(stored, isApart ? String(index) : roleKey(name), { name, object: source.object, source });
  }
  return [...stored.values()].filter(hasParts);
}

/** The API server restores a default's rules and subjects when it starts, unless told not to. */
function withoutOverridden(parts: readonly Part[], field: string): readonly Part[] {
  const overrides = ({ source, object }: Part): boolean =>
    source !== undefined &&
    !isFragment(source) &&
    !isRejected(source) &&
    object[field] !== undefined &&
    stringAt(object, "metadata", "annotations", AUTOUPDATE) === "false";
  return parts.length > 1 && parts.some(overrides) ? parts.filter(({ source }) => source) : parts;
}

function buildRoles(stored: readonly Parts[], rulesOf: ReadonlyMap<Placed, PolicyRule[]>): Map<string, Role> {
  const roles = stored.map((parts) => {
    const [{ name }] = parts;
    const written = withoutOverridden(parts, "rules").flatMap(
      ({ object, source }) => (source && rulesOf.get(source)) ?? readRules(object, name, undefined),
    );
    const clusterParts = name.kind === "ClusterRole" ? parts : [];
    const labels = clusterParts.flatMap(({ object }) => Object.entries(mapAt(object, "metadata", "labels")));
    const selectors = clusterParts.flatMap(({ object }) => readSelectors(object));
    return { ...name, labels: readLabels(Object.fromEntries(labels)), selectors, written, rules: written };
  });
  const aggregated = aggregate(roles.filter(({ kind }) => kind === "ClusterRole"));
  for (const role of roles) role.rules = aggregated.get(role) ?? role.written;
  return new Map(roles.map((role) => [roleKey(role), role]));
}

function grantsOf(parts: Parts, roles: ReadonlyMap<string, Role>, gaps: RbacDefect[]): Grant[] {
  const { kind, namespace: scope, name } = parts[0].name;
  const first = parts.find(({ object }) => readRoleRef(object, scope));
  const roleRef = first && readRoleRef(first.object, scope);
  if (!roleRef) return [];
  const binding: Binding = { kind, scope, name, roleRef, source: first.source };
  const role = roles.get(roleKey(roleRef));
  const changing = parts.filter(
    ({ object }) => roleKey(readRoleRef(object, scope) ?? roleRef) !== roleKey(roleRef),
  );
  for (const { source } of changing) {
    const message = `it already names ${roleRef.kind} ${roleRef.name}, and a roleRef cannot change`;
    if (source)
      gaps.push({ kind: "rejected", source, path: ["roleRef"], message, hint: "rename the binding" });
  }
  const accepted = parts.filter((part) => !changing.includes(part));
  return withoutOverridden(accepted, "subjects")
    .flatMap(({ object, source }) => readSubjects(object, scope, source))
    .map(({ subject, site }) => ({ subject, binding, role, site }));
}

function indexGrants(grants: readonly Grant[]): Rbac["bySubject"] {
  const index = new Map<string, Map<string, Grant[]>>();
  for (const grant of grants) {
    const byScope = index.get(grant.subject.id) ?? new Map<string, Grant[]>();
    append(byScope, grant.binding.scope, grant);
    index.set(grant.subject.id, byScope);
  }
  return index;
}
