import { describeObject, identityOf } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Rule } from "../../../model/rule.ts";
import { listAt, mapAt, stringAt, type Path } from "../../../core/value.ts";
import type { Review } from "../../../apis/rbac/review.ts";
import { account, ALL_ACCOUNTS, group, isDefaultAccount, type Subject } from "../../../apis/rbac/subjects.ts";
import { someOf } from "../../../apis/rbac/wording.ts";
import { groupByOwner } from "./grouping.ts";

const TEMPLATE = ["spec", "template", "spec"];
const POD_SPECS = new Map<string, Path>([
  ["Pod", ["spec"]],
  ["CronJob", ["spec", "jobTemplate", ...TEMPLATE]],
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job"].map(
    (kind) => [kind, TEMPLATE] as const,
  ),
]);

export const needlessToken: Rule<Review> = {
  id: "rbac/needless-token",
  severity: "info",
  title: "A workload mounts a token that no binding gives any use",
  explanation:
    "The token still authenticates, so it is worth stealing. This is reported only when the sources " +
    "are complete, once for each account that is `default` or defined in them, and not when " +
    "`automountServiceAccountToken` is set either way.",
  fix: "set automountServiceAccountToken: false on the pod or its account",
  cis: ["Kubernetes 5.1.6"],
  nist: ["CM-7"],
  *check({ rbac, isComplete }) {
    const applied = isComplete ? rbac.objects.filter(({ intent }) => intent === "applied") : [];
    const pods = applied.flatMap(mountingPod);
    if (pods.length === 0) return;
    const accounts = new Map(
      applied
        .filter(({ object }) => object.kind === "ServiceAccount")
        .map(({ object }) => {
          const { namespace, name } = identityOf(object);
          return [account(namespace || "default", name).id, object];
        }),
    );
    for (const users of groupByOwner(pods, ({ subject }) => [undefined, subject.id])) {
      const [{ source, path, subject }] = users;
      const defined = accounts.get(subject.id);
      const isUndecided = defined
        ? defined.automountServiceAccountToken === undefined
        : isDefaultAccount(subject);
      const holders = [subject, group(`${ALL_ACCOUNTS}:${subject.namespace}`)];
      if (!isUndecided || holders.some(({ id }) => rbac.bySubject.has(id))) continue;
      const workloads = someOf(users.map((pod) => describeObject(pod.source.object)));
      yield {
        source,
        path,
        message: `no binding names ${subject.id}, whose token is mounted in ${workloads}`,
        hint: this.fix,
      };
    }
  },
};

function mountingPod(source: Placed): { source: Placed; path: Path; subject: Subject }[] {
  const path = POD_SPECS.get(source.object.kind as string);
  if (!path) return [];
  const spec = mapAt(source.object, ...path);
  // Without a namespace, the bindings that apply are decided when it is installed.
  const { namespace } = identityOf(source.object);
  if (
    !namespace ||
    listAt(spec, "containers").length === 0 ||
    spec.automountServiceAccountToken !== undefined
  )
    return [];
  const name = stringAt(spec, "serviceAccountName") || stringAt(spec, "serviceAccount") || "default";
  return [{ source, path, subject: account(namespace, name) }];
}
