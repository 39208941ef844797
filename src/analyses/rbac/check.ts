import { borrowedBy } from "../../apis/rbac/borrowed.ts";
import { crossingParts } from "../../apis/rbac/crossing.ts";
import { reviewOf } from "../../apis/rbac/review.ts";
import { rbacStateAt, rbacStateOf } from "../../apis/rbac/state.ts";
import { hitsOf, perDestination, type Hit, type RuleGroup } from "../../model/rule-group.ts";
import { joinedFolders } from "./plain-folders.ts";
import { POWER_RULES, RBAC_RULES } from "./rules/index.ts";

const apart = perDestination(RBAC_RULES, (destination, fleet) => {
  const state = rbacStateAt(destination, fleet);
  const { graph } = state;
  // Nothing asks after `check`, which so holds one destination's at a time.
  state.release();
  return reviewOf(graph, destination.isComplete, borrowedBy(destination, fleet));
});

export const groups: readonly RuleGroup[] = [
  {
    rules: RBAC_RULES,
    async *run(fleet) {
      const joins = joinedFolders(fleet);
      const said = new Set<string>();
      for await (const hits of apart.run(fleet)) {
        if (joins.length > 0) for (const claim of hits.flatMap(claimsOf)) said.add(claim);
        yield hits;
      }
      for (const objects of joins) {
        yield hitsOf(POWER_RULES, reviewOf(rbacStateOf(crossingParts(objects)).graph, false))
          .filter((hit) => claimsOf(hit).some((claim) => !said.has(claim)))
          .map(conditional);
      }
    },
  },
];

/** By subject, since the line to fix moves once a role has further bindings. */
function claimsOf({ rule, violation: { subjects = [], severity = rule.severity } }: Hit): string[] {
  return subjects.map((subject) => `${rule.id} ${severity} ${subject}`);
}

/** It rests on a guess, so it is no error. */
function conditional({ rule, violation }: Hit): Hit {
  return {
    rule,
    violation: {
      ...violation,
      severity: (violation.severity ?? rule.severity) === "info" ? "info" : "warning",
      message: `${violation.message}, if the folders of plain manifests go to one cluster`,
      hint: `${violation.hint}; or say in fleetward.yaml where each folder goes`,
    },
  };
}
