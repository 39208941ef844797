import { BUILTIN_RESOURCES, type ApiResource } from "../../core/api-resources.ts";
import { append } from "../../core/groups.ts";
import { looksTemplated, type PolicyRule, type Rbac, type RbacSite } from "./model.ts";

/** Groups whose resources are all known. Old rules still name `extensions`, which serves nothing now. */
export const BUILTIN_GROUPS: ReadonlySet<string> = new Set([
  ...BUILTIN_RESOURCES.map(({ group }) => group),
  "extensions",
]);

/** Asked about in authorization, though nothing serves them. */
export const VIRTUAL_RESOURCES: ReadonlyMap<string, string> = new Map([
  ["users", ""],
  ["groups", ""],
  ["uids", "authentication.k8s.io"],
  ["userextras", "authentication.k8s.io"],
  ["signers", "certificates.k8s.io"],
]);

interface Unserved {
  readonly rule: PolicyRule;
  readonly site: RbacSite;
  /** Without its subresource. */
  readonly name: string;
}

/** The resources of written rules that none of the rule's groups is known to serve, each once for its rule. */
export function* unservedEntries(rbac: Rbac, resources: readonly ApiResource[]): Generator<Unserved> {
  const homes = new Map([...VIRTUAL_RESOURCES].map(([name, group]) => [name, [group]]));
  for (const { plural, group } of resources) append(homes, plural, group);
  for (const rule of rbac.written.flat()) {
    const { apiGroups, site } = rule;
    if (!site || apiGroups.length === 0 || apiGroups.some(mayBeAny)) continue;
    const names = rule.resources.map((entry) => entry.replace(/\/.*/s, ""));
    for (const name of new Set(names)) {
      if (mayBeAny(name) || homes.get(name)?.some((group) => apiGroups.includes(group))) continue;
      yield {
        rule,
        name,
        site: { source: site.source, path: [...site.path, "resources", names.indexOf(name)] },
      };
    }
  }
}

function mayBeAny(entry: string): boolean {
  return entry.includes("*") || looksTemplated(entry);
}
