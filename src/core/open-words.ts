// The words of Kubernetes and of our own results. A secret source uses them too, and they tell nothing about it.
import { BUILTIN_RESOURCES } from "./api-resources.ts";
import { FORMAT_KINDS } from "./schemas/formats.ts";
import builtin from "./schemas/builtin.generated.json" with { type: "json" };

const ACCESS = `get list watch create update patch delete deletecollection bind escalate impersonate approve sign use
  cluster-admin admin edit view User Group default kube-system system:masters system:authenticated
  system:unauthenticated system:anonymous system:serviceaccounts rbac.authorization.k8s.io`;
const TRAFFIC = "tcp udp icmp sctp all allow deny INGRESS EGRESS 0.0.0.0/0 ::/0";
const RESULTS = `error warning info high medium low access traffic secrets policy object gained lost retained changed
  unknown base head complete partial failed none created replaced unchanged pruned spared allowed denied partly
  direct workload indirect passsecret copy operator grant live snapshot Compliant NonCompliant Pending Unknown
  missing mismatch forbidden pending note inform enforce musthave mustonlyhave mustnothave
  cluster hidden redacted true false null password username token`;

export function openWords(): string[] {
  const schemas = JSON.stringify([builtin.kinds, builtin.types, FORMAT_KINDS]);
  return [
    ...[ACCESS, TRAFFIC, RESULTS].flatMap((words) => words.split(/\s+/)),
    ...(schemas.match(/[\w./-]+/g) ?? []),
    ...BUILTIN_RESOURCES.flatMap(({ group, plural, subresources }) => [
      group,
      plural,
      ...subresources.map((subresource) => `${plural}/${subresource}`),
    ]),
  ];
}
