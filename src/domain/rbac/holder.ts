// Searches one subject's grants for a kind of permission.
import { hasEntry, hasName, hasResourceEntry } from "./match.ts";
import { CLUSTER_WIDE } from "./model.ts";
import type { Evidence, Grant, GrantsByScope, Permission, PolicyRule, Rbac, Role } from "./model.ts";
import { group, implicitGroups, type Subject } from "./subjects.ts";
import { EACH_NAMESPACE } from "./wording.ts";

/** Any of the verbs on any of the resources, under whatever names. */
export interface Probe {
  readonly verbs: readonly string[];
  readonly group: string;
  readonly resources: readonly string[];
}

export interface Holder {
  readonly subject: Subject;
  readonly own: GrantsByScope;
  /** Its own grants, then those of its implicit groups. */
  readonly all: readonly GrantsByScope[];
}

/** The permissions that together give a power. The first is the one to point at. */
export type Proof = readonly [Evidence, ...Evidence[]];

export function holdersOf({ grants, bySubject }: Rbac): Holder[] {
  const subjects = new Map(grants.map(({ subject }) => [subject.id, subject]));
  return [...subjects.values()].map((subject) => {
    const own = bySubject.get(subject.id) ?? new Map();
    const inherited = implicitGroups(subject).flatMap((name) => bySubject.get(group(name).id) ?? []);
    return { subject, own, all: [own, ...inherited] };
  });
}

export function scopesReaching(scope: string): readonly string[] {
  if (scope === CLUSTER_WIDE) return [CLUSTER_WIDE];
  return scope === EACH_NAMESPACE ? [scope, CLUSTER_WIDE] : [scope, EACH_NAMESPACE, CLUSTER_WIDE];
}

export function ownGrantsIn({ own }: Holder, scope: string): Grant[] {
  return scopesReaching(scope).flatMap((one) => own.get(one) ?? []);
}

/** Everything that lets the holder pass a probe in a scope, its own and narrowest grants first. */
export function find(holder: Holder, probe: Probe, scope: string): Evidence[] {
  return matching(holder, probe, scope).filter(({ rule }) => isUsable(rule, probe, holder, scope));
}

function matching(holder: Holder, probe: Probe, scope: string): Evidence[] {
  const found: Evidence[] = [];
  const search = (grant: Grant): void => {
    for (const rule of grant.role ? rulesPassing(grant.role, probe) : []) found.push({ grant, rule });
  };
  const scopes = scopesReaching(scope);
  for (const byScope of holder.all) for (const one of scopes) byScope.get(one)?.forEach(search);
  return found;
}

/** A POST has no name for `resourceNames` to match. Server-side apply has one, but needs `patch` too. */
function isUsable(rule: PolicyRule, probe: Probe, holder: Holder, scope: string): boolean {
  if (hasName(rule.resourceNames, "")) return true;
  const otherVerbs = probe.verbs.filter((verb) => verb !== "create");
  const subresources = probe.resources.filter((resource) => resource.includes("/"));
  if (passes(rule, { ...probe, verbs: otherVerbs }) || passes(rule, { ...probe, resources: subresources }))
    return true;
  const patching = matching(holder, { ...probe, verbs: ["patch"] }, scope);
  return rule.resourceNames.some((name) => named(patching, name));
}

export function passes(rule: Permission, probe: Probe): boolean {
  return (
    hasEntry(rule.apiGroups, probe.group) &&
    probe.resources.some((resource) => hasResourceEntry(rule.resources, resource)) &&
    probe.verbs.some((verb) => hasEntry(rule.verbs, verb))
  );
}

/** Large roles such as `edit` are bound thousands of times, so their answers are kept. */
const LARGE_ROLE = 10;
const answers = new WeakMap<Role, WeakMap<Probe, readonly PolicyRule[]>>();

function rulesPassing(role: Role, probe: Probe): readonly PolicyRule[] {
  if (role.rules.length < LARGE_ROLE) return role.rules.filter((rule) => passes(rule, probe));
  const known = answers.get(role) ?? new WeakMap<Probe, readonly PolicyRule[]>();
  const kept = known.get(probe);
  if (kept) return kept;
  const rules = role.rules.filter((rule) => passes(rule, probe));
  answers.set(role, known.set(probe, rules));
  return rules;
}

export function unnamed(evidence: readonly Evidence[]): Evidence | undefined {
  return evidence.find(({ rule }) => rule.resourceNames.length === 0);
}

export function named(evidence: readonly Evidence[], name: string): Evidence | undefined {
  return evidence.find(({ rule }) => hasName(rule.resourceNames, name));
}

/** The evidence without a limit on names if there is any, or else the first. */
export function widest(evidence: readonly Evidence[]): Evidence | undefined {
  return unnamed(evidence) ?? evidence[0];
}

export function allOf(first: Evidence | undefined, ...rest: (Evidence | undefined)[]): Proof | undefined {
  return first && rest.every((one) => one !== undefined) ? [first, ...rest] : undefined;
}

/** What comes wholly from an implicit group or a wider scope is counted there, and only there. */
export function isOwn(proof: Proof, { subject }: Holder, scope: string): boolean {
  return (
    proof.some(({ grant }) => grant.subject.id === subject.id) &&
    proof.some(({ grant }) => grant.binding.scope === scope)
  );
}
