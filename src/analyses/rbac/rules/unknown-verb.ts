import { BUILTIN_GROUPS } from "../../../apis/rbac/known-resources.ts";
import { looksTemplated } from "../../../apis/rbac/model.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { PATH_VERBS, RESOURCE_VERBS } from "../../../apis/rbac/verbs.ts";
import { describeIdentity } from "../../../core/identity.ts";
import { closest } from "../../../core/suggest.ts";
import type { Rule } from "../../../model/rule.ts";

export const unknownVerb: Rule<Review> = {
  id: "rbac/unknown-verb",
  severity: "warning",
  title: "A rule has a verb that nothing asks for",
  explanation:
    "The API server accepts any word as a verb, and a misspelt one grants nothing. Extensions may " +
    "define verbs of their own, so outside the built-in API groups only near misses of a known verb " +
    "are reported.",
  fix: "use get, list, watch, create, update, patch, delete or deletecollection",
  nist: ["CM-6"],
  *check({ rbac }) {
    for (const { verbs, apiGroups, nonResourceURLs, site, owner } of rbac.written.flat()) {
      const known = nonResourceURLs.length > 0 ? [...PATH_VERBS, ...RESOURCE_VERBS] : RESOURCE_VERBS;
      for (const [index, verb] of verbs.entries()) {
        if (!site || verb === "*" || known.includes(verb) || looksTemplated(verb)) continue;
        const meant = closest(verb, known);
        if (!meant && !/[*, ]/.test(verb) && !apiGroups.every((group) => BUILTIN_GROUPS.has(group))) continue;
        yield {
          source: site.source,
          path: [...site.path, "verbs", index],
          message: `"${verb}" in ${describeIdentity(owner)} is no verb, and grants nothing`,
          hint: meant ? `did you mean "${meant}"?` : this.fix,
        };
      }
    }
  },
};
