import { describeObject } from "../../../core/identity.ts";
import type { Rule } from "../../../model/rule.ts";
import type { Review } from "../../../apis/rbac/review.ts";

export const notEvaluated: Rule<Review> = {
  id: "rbac/not-evaluated",
  severity: "info",
  title: "A role or binding cannot be judged in full offline",
  explanation:
    "Its names, rules or subjects come from a template, its policy chooses its names or namespaces on " +
    "the cluster, another kind such as a ManifestWork carries it, or other roots define its role in " +
    "different ways. What is written out is still judged; the rest may grant more than is reported.",
  fix: "write the values out, or audit a cluster",
  *check({ rbac }) {
    for (const { kind, source, path, message, hint } of rbac.gaps) {
      if (kind === "unknown")
        yield {
          source,
          path,
          hint,
          isUnknown: true,
          message: `${describeObject(source.object)} is not judged in full: ${message}`,
        };
    }
  },
};
