// Finds every grant of one kind of permission at once, which is far quicker than asking subject by subject.
import { append } from "../../core/groups.ts";
import type { Permission } from "../../model/access.ts";
import { hasEntry } from "./match.ts";
import type { Grant, Justification, Role } from "./model.ts";

/** Any of the verbs on any of the resources, under whatever names. */
export interface Probe {
  readonly verbs: readonly string[];
  readonly group: string;
  readonly resources: readonly string[];
  /** Every entry of a rule that matches one of the resources. */
  readonly entries: ReadonlySet<string>;
}

export function probe(verbs: readonly string[], group: string, ...resources: string[]): Probe {
  const entries = resources.flatMap((resource) => [resource, resource.replace(/^[^/]*/, "*"), "*"]);
  return { verbs, group, resources, entries: new Set(entries) };
}

export function passes(rule: Permission, { verbs, group, entries }: Probe): boolean {
  return (
    hasEntry(rule.apiGroups, group) &&
    rule.resources.some((entry) => entries.has(entry)) &&
    verbs.some((verb) => hasEntry(rule.verbs, verb))
  );
}

/** What passes a probe, by scope and then by subject id. */
export type ProbeIndex = (probe: Probe) => ReadonlyMap<string, ReadonlyMap<string, readonly Justification[]>>;

export function probeIndex(grants: readonly Grant[]): ProbeIndex {
  const byRole = new Map<Role, Grant[]>();
  for (const grant of grants) if (grant.role) append(byRole, grant.role, grant);
  const rules = [...byRole].flatMap(([role, bound]) => role.rules.map((rule) => ({ rule, bound })));
  const answers = new Map<Probe, Map<string, Map<string, Justification[]>>>();
  return (wanted) => {
    const known = answers.get(wanted);
    if (known) return known;
    const found = new Map<string, Map<string, Justification[]>>();
    for (const { rule, bound } of rules.filter((one) => passes(one.rule, wanted))) {
      for (const grant of bound) {
        const bySubject = found.get(grant.binding.scope) ?? new Map<string, Justification[]>();
        append(bySubject, grant.subject.id, { grant, rule });
        found.set(grant.binding.scope, bySubject);
      }
    }
    answers.set(wanted, found);
    return found;
  };
}
