// Searches one subject's grants for a kind of permission.
import { CLUSTER_WIDE, EACH_NAMESPACE } from "../../model/access.ts";
import { hasEntry, hasName } from "./match.ts";
import type { Grant, GrantsByScope, Justification, Rbac } from "./model.ts";
import { passes, probe, probeIndex, type Probe, type ProbeIndex } from "./probe.ts";
import { group, implicitGroups, type Subject } from "./subjects.ts";

export interface Holder {
  readonly subject: Subject;
  readonly own: GrantsByScope;
  /** Its own grants, then those of its implicit groups. */
  readonly all: readonly GrantsByScope[];
  /** The subjects of `all`. */
  readonly ids: readonly string[];
  readonly index: ProbeIndex;
}

/** The permissions that together give a power. The first is the one to point at. */
export type Proof = readonly [Justification, ...Justification[]];

export function holdersOf({ grants, bySubject }: Rbac): Holder[] {
  const subjects = new Map(grants.map(({ subject }) => [subject.id, subject]));
  const index = probeIndex(grants);
  return [...subjects.values()].map((subject) => {
    const ids = [subject.id, ...implicitGroups(subject).map((name) => group(name).id)].filter((id) =>
      bySubject.has(id),
    );
    const all = ids.map((id) => bySubject.get(id) ?? new Map<string, Grant[]>());
    return { subject, own: all[0] ?? new Map(), all, ids, index };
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
export function findProofs(
  { ids, index, all }: Holder,
  wanted: Probe,
  scope: string,
): readonly Justification[] {
  const byScope = index(wanted);
  let found = NOTHING;
  if (byScope.size === 0) return found;
  const scopes = scopesReaching(scope);
  for (const id of ids) {
    for (const one of scopes) {
      const more = byScope.get(one)?.get(id);
      if (more) found = found === NOTHING ? more : [...found, ...more];
    }
  }
  if (found === NOTHING || !wanted.verbs.includes("create")) return found;
  const held = (): Grant[] => all.flatMap((grants) => scopes.flatMap((one) => grants.get(one) ?? []));
  return found.filter((evidence) => isUsable(evidence, wanted, held));
}

const NOTHING: readonly Justification[] = [];

/** A POST has no name for `resourceNames` to match. Server-side apply has one, but needs `patch` too. */
function isUsable({ rule }: Justification, wanted: Probe, held: () => readonly Grant[]): boolean {
  if (hasName(rule.resourceNames, "")) return true;
  if (wanted.verbs.some((verb) => verb !== "create" && hasEntry(rule.verbs, verb))) return true;
  const subresources = wanted.resources.filter((resource) => resource.includes("/"));
  if (passes(rule, probe(wanted.verbs, wanted.group, ...subresources))) return true;
  const patching = { ...wanted, verbs: ["patch"] };
  return held()
    .flatMap(({ role }) => role?.rules ?? [])
    .some(
      (other) =>
        passes(other, patching) && rule.resourceNames.some((name) => hasName(other.resourceNames, name)),
    );
}

export function unnamed(evidence: readonly Justification[]): Justification | undefined {
  return evidence.find(({ rule }) => rule.resourceNames.length === 0);
}

export function named(evidence: readonly Justification[], name: string): Justification | undefined {
  return evidence.find(({ rule }) => hasName(rule.resourceNames, name));
}

/** The evidence without a limit on names if there is any, or else the first. */
export function widest(evidence: readonly Justification[]): Justification | undefined {
  return unnamed(evidence) ?? evidence[0];
}

export function allOf(
  first: Justification | undefined,
  ...rest: (Justification | undefined)[]
): Proof | undefined {
  return first && rest.every((one) => one !== undefined) ? [first, ...rest] : undefined;
}

/** What comes wholly from an implicit group or a wider scope is counted there, and only there. */
export function isOwn(proof: Proof, { subject }: Holder, scope: string): boolean {
  return (
    proof.some(({ grant }) => grant.subject.id === subject.id) &&
    proof.some(({ grant }) => grant.binding.scope === scope)
  );
}
