import { BUILTIN_GROUPS, unservedEntries } from "../../../apis/rbac/known-resources.ts";
import { looksTemplated, type PolicyRule, type Rbac, type RbacSite } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { resourceSpelt, type ApiResource } from "../../../core/api-resources.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { closest } from "../../../core/suggest.ts";
import type { Rule } from "../../../model/rule.ts";

interface Slip {
  readonly rule: PolicyRule;
  readonly site: RbacSite;
  readonly entry: string;
  readonly meant: string;
}

export const unknownResource: Rule<Review> = {
  id: "rbac/unknown-resource",
  severity: "warning",
  title: "A rule misspells a resource",
  explanation:
    "Rules take only the lower-case plural: no kind, singular or short name. Reported when the entry " +
    "is such a spelling, or a near miss, of a resource or subresource in one of the rule's groups.",
  fix: "use the plural that kubectl api-resources prints",
  nist: ["CM-6"],
  *check({ rbac, resources }) {
    for (const { rule, site, entry, meant } of [
      ...misspelt(rbac, resources),
      ...misspeltSubresources(rbac, resources),
    ]) {
      const message = `"${entry}" in ${describeIdentity(rule.owner)} is no resource, and grants nothing`;
      yield { ...site, message, hint: `did you mean "${meant}"?` };
    }
  },
};

function* misspelt(rbac: Rbac, resources: readonly ApiResource[]): Generator<Slip> {
  for (const { rule, site, name } of unservedEntries(rbac, resources)) {
    if (resources.some(({ plural }) => plural === name)) continue;
    const served = resources.filter(({ group }) => rule.apiGroups.includes(group));
    // The sources may hold only some of a group's CRDs, so there a similar name proves nothing.
    const isKnownInFull = rule.apiGroups.every((group) => BUILTIN_GROUPS.has(group));
    const plurals = isKnownInFull ? served.map(({ plural }) => plural) : [];
    const meant = resourceSpelt(served, name)?.plural ?? closest(name, plurals);
    if (meant) yield { rule, site, entry: name, meant };
  }
}

/** Authorized by admission or by the kubelet, and so missing from discovery. */
const UNLISTED = new Set(["finalizers", "status", "stats"]);

function* misspeltSubresources(rbac: Rbac, resources: readonly ApiResource[]): Generator<Slip> {
  for (const rule of rbac.written.flat()) {
    for (const [index, entry] of rule.resources.entries()) {
      const [name, subresource] = entry.includes("/") ? entry.split("/") : [];
      if (!rule.site || !subresource || UNLISTED.has(subresource) || looksTemplated(entry)) continue;
      const known = resources
        .filter(({ plural, group }) => plural === name && rule.apiGroups.includes(group))
        .flatMap(({ subresources }) => subresources);
      const meant = known.includes(subresource) ? undefined : closest(subresource, known);
      const site = { source: rule.site.source, path: [...rule.site.path, "resources", index] };
      if (meant) yield { rule, site, entry, meant: `${name}/${meant}` };
    }
  }
}
