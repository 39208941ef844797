import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { loadTemplates } from "../../apis/ocm/templates/engine.ts";
import { partsOf, remediationOf } from "../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../core/identity.ts";
import type { Arrival, Evaluator, Site } from "../../model/evaluator.ts";
import type { Verdict } from "../../model/verdict.ts";
import { dependencyKey } from "./dependencies.ts";
import { policyJudge } from "./policies.ts";

export const policyEvaluator: Evaluator = {
  async prepare(sources, outside) {
    const objects = sources
      .map(({ object }) => object)
      .filter((object) => ["Policy", "PolicySet"].includes(ocmKindOf(object) ?? ""));
    const templates = await loadTemplates(outside, objects);
    const declared = new Map(objects.map((object) => [dependencyKey(identityOf(object)), object]));
    // Policies depend on one another, so those of a site share their verdicts.
    const judges = new WeakMap<Site, (arrival: Arrival) => Verdict>();
    return {
      evaluate(arrival, site, inner) {
        const judge = judges.get(site) ?? policyJudge({ ...site, templates, declared }, inner);
        judges.set(site, judge);
        return judge(arrival);
      },
      isEnforced: ({ policy: source, remediationAction }) =>
        partsOf(source).some(({ object }) => remediationOf(object, remediationAction) === "enforce"),
    };
  },
};
