import { crossingParts } from "../../apis/rbac/crossing.ts";
import { reviewOf } from "../../apis/rbac/review.ts";
import { POWER_RULES, RBAC_RULES } from "./rules/index.ts";
import { borrowedBy } from "../../apis/rbac/borrowed.ts";
import { rbacStateOf } from "../../apis/rbac/state.ts";
import { hitsOf, perDestination, type Area, type Hit } from "../../model/rule-group.ts";
import { joinedFolders } from "./plain-folders.ts";

const apart = perDestination(RBAC_RULES, (destination, fleet) => {
  const borrowed = borrowedBy(destination, fleet);
  return reviewOf(rbacStateOf([...destination.objects, ...borrowed]).graph, destination.isComplete, borrowed);
});

export const areas: readonly Area[] = [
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
