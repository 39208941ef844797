import type { Review } from "../../../apis/rbac/review.ts";
import { describeObject } from "../../../core/identity.ts";
import type { Rule } from "../../../model/rule.ts";

export const rejectedObject: Rule<Review> = {
  id: "rbac/rejected-object",
  severity: "error",
  title: "The API server would refuse a role or binding",
  explanation:
    "One invalid rule or subject makes the server refuse the whole object, so it grants nothing. The rest of it is reviewed all the same. " +
    "A musthave fragment that only leaves a field out gets a warning: it works if the cluster already " +
    "holds an object that matches.",
  fix: "correct the field",
  nist: ["CM-6"],
  *check({ rbac }) {
    for (const { kind, source, path, message, hint } of rbac.gaps) {
      if (kind === "unknown") continue;
      const outcome = kind === "rejected" ? "would be rejected" : "cannot be created from this fragment";
      const severity = kind === "rejected" ? "error" : "warning";
      yield {
        source,
        path,
        severity,
        hint,
        message: `${describeObject(source.object)} ${outcome}: ${message}`,
      };
    }
  },
};
