// How much a set of permissions weighs, and how it reads.
import { PASS_SECRET_GROUP } from "../../../apis/pass-secret/pass-secret.ts";
import type { EffectivePermission } from "../../../apis/rbac/permissions.ts";
import { EDIT, READ, READ_SECRETS, REQUEST_TOKENS, WRITE } from "../../../apis/rbac/powers.ts";
import { passes, probe } from "../../../apis/rbac/probe.ts";
import { isPublic } from "../../../apis/rbac/subjects.ts";
import { groupBy } from "../../../core/groups.ts";
import { FLEETWARD_GROUP, POLICY_GROUP, RBAC_GROUP, WORK_GROUP } from "../../../core/well-known.ts";
import { CLUSTER_WIDE, describePermission, describeScopes, type Permission } from "../../../model/access.ts";
import { LEVELS, type Level } from "../../../model/results/diff.ts";

/** Each leads to credentials, or to further permissions. */
const POWERFUL = [
  READ_SECRETS,
  REQUEST_TOKENS,
  probe(
    WRITE,
    "",
    "secrets",
    "pods",
    "pods/ephemeralcontainers",
    "replicationcontrollers",
    "persistentvolumes",
  ),
  probe(["create", "get"], "", "pods/exec", "pods/attach", "nodes/proxy"),
  probe(["impersonate"], "", "users", "groups", "serviceaccounts"),
  probe(WRITE, "apps", "deployments", "replicasets", "statefulsets", "daemonsets"),
  probe(WRITE, "batch", "jobs", "cronjobs"),
  probe(
    [...WRITE, "bind", "escalate"],
    RBAC_GROUP,
    "roles",
    "clusterroles",
    "rolebindings",
    "clusterrolebindings",
  ),
  probe(EDIT, "certificates.k8s.io", "certificatesigningrequests/approval"),
  probe(
    WRITE,
    "admissionregistration.k8s.io",
    "mutatingwebhookconfigurations",
    "validatingwebhookconfigurations",
    "mutatingadmissionpolicies",
  ),
  // Their controllers act with far more rights than whoever writes them.
  probe(WRITE, PASS_SECRET_GROUP, "passsecrets"),
  probe(WRITE, FLEETWARD_GROUP, "passsecretgrants"),
  probe(WRITE, POLICY_GROUP, "policies", "configurationpolicies", "operatorpolicies", "placementbindings"),
  probe(WRITE, WORK_GROUP, "manifestworks"),
];

function isPowerful(permission: Permission): boolean {
  return POWERFUL.some((power) => passes(permission, power));
}

function levelOf({ subject, scope, permission }: EffectivePermission): Level {
  if (isPublic(subject) || isPowerful(permission)) return "high";
  return scope === CLUSTER_WIDE || permission.verbs.some((verb) => !READ.includes(verb)) ? "medium" : "low";
}

/** One permission, in all the scopes where it is held. */
interface Line {
  readonly text: string;
  readonly level: Level;
  readonly first: EffectivePermission;
}

const LONGEST = 4;

/** The weightiest first. */
export function linesFor(permissions: readonly EffectivePermission[]): Line[] {
  const alike = groupBy(
    permissions,
    ({ permission, scope }) => `${scope === CLUSTER_WIDE} ${describePermission(permission)}`,
  );
  return [...alike.values()]
    .map((same) => ({
      text: `${describePermission(same[0].permission)} ${describeAll(same.map(({ scope }) => scope))}`,
      level: levelOf(same[0]),
      first: same[0],
    }))
    .toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

function describeAll(scopes: readonly string[]): string {
  const names = [...new Set(scopes)];
  return names.length > 1 ? `in namespaces ${names.join(", ")}` : describeScopes(names);
}

/** The first line, kept short, and how many follow. */
export function headline([first, ...others]: readonly Line[], all: readonly EffectivePermission[]): string {
  if (!first) return "";
  const { permission } = first.first;
  const text = describePermission(permission);
  const scopes = all.filter((each) => describePermission(each.permission) === text).map(({ scope }) => scope);
  if (text === "* *.*") return `every permission ${describeScopes(scopes)}`;
  const weight = (resource: string): number => Number(isPowerful({ ...permission, resources: [resource] }));
  const resources = permission.resources.toSorted((a, b) => weight(b) - weight(a)).slice(0, LONGEST);
  const hasMore = others.length > 0 || permission.resources.length > LONGEST;
  return `${describePermission({ ...permission, resources })} ${describeScopes(scopes)}${hasMore ? ", and more" : ""}`;
}
