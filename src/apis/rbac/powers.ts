// The exact conditions under which permissions amount to more than they say.
import { CLUSTER_WIDE } from "../../model/access.ts";
import { allOf, findProofs, named, unnamed, widest, type Holder, type Proof } from "./holder.ts";
import type { Justification } from "./model.ts";
import { probe, type Probe } from "./probe.ts";

/** Whether a holder can do something in a scope, and by what. */
type Power = (holder: Holder, scope: string) => Proof | undefined;

export const READ = ["get", "list", "watch"];
export const EDIT = ["update", "patch"];
export const WRITE = ["create", ...EDIT];
export const REMOVE = ["delete", "deletecollection"];

export function anyOf(...probes: Probe[]): Power {
  return (holder, scope) => {
    let limited: Justification | undefined;
    for (const one of probes) {
      const found = findProofs(holder, one, scope);
      const whole = unnamed(found);
      if (whole) return [whole];
      limited ??= found[0];
    }
    return limited && [limited];
  };
}

/** For resources without namespaces, which a RoleBinding cannot reach. */
export function clusterWide(power: Power): Power {
  return (holder, scope) => (scope === CLUSTER_WIDE ? power(holder, scope) : undefined);
}

export const EVERY_PERMISSION = probe(["*"], "*", "*");
export const holdsEverything: Power = (holder, scope) =>
  allOf(unnamed(findProofs(holder, EVERY_PERMISSION, scope)));

export const READ_SECRETS = probe(READ, "", "secrets");

/** A Job's pod template cannot be changed once it exists, nor can a pod's account or volumes. */
export const runsPods = anyOf(
  probe(["create"], "", "pods"),
  probe(WRITE, "apps", "deployments", "replicasets", "statefulsets", "daemonsets"),
  probe(WRITE, "", "replicationcontrollers"),
  probe(WRITE, "batch", "cronjobs"),
  probe(["create"], "batch", "jobs"),
);

/** Exec over a WebSocket is authorized as `get`. */
export const entersPods = anyOf(
  probe(["create", "get"], "", "pods/exec", "pods/attach"),
  probe(EDIT, "", "pods", "pods/ephemeralcontainers"),
);

export const proxiesNodes = clusterWide(anyOf(probe(["get", "create"], "", "nodes/proxy")));

export const REQUEST_TOKENS = probe(["create"], "", "serviceaccounts/token");

const CREATE_SECRETS = probe(["create"], "", "secrets");

/** The token controller fills in a Secret that names an account. */
export const mintsTokenSecrets: Power = (holder, scope) => {
  const creating = widest(findProofs(holder, CREATE_SECRETS, scope));
  if (!creating) return undefined;
  const reading = findProofs(holder, READ_SECRETS, scope);
  const names = creating.rule.resourceNames;
  return allOf(
    creating,
    names.length > 0 ? names.map((name) => named(reading, name)).find(Boolean) : widest(reading),
  );
};

const CERTIFICATES = "certificates.k8s.io";
const CREATE_REQUESTS = probe(["create"], CERTIFICATES, "certificatesigningrequests");
const APPROVE_REQUESTS = probe(EDIT, CERTIFICATES, "certificatesigningrequests/approval");
const APPROVE_SIGNERS = probe(["approve"], CERTIFICATES, "signers");

export const issuesCertificates = clusterWide((holder, scope) => {
  const signers = findProofs(holder, APPROVE_SIGNERS, scope);
  return allOf(
    // Admission also asks for the signer's domain followed by a literal star.
    named(signers, "kubernetes.io/kube-apiserver-client") ?? named(signers, "kubernetes.io/*"),
    widest(findProofs(holder, APPROVE_REQUESTS, scope)),
    widest(findProofs(holder, CREATE_REQUESTS, scope)),
  );
});

export const IMPERSONATE_ACCOUNTS = probe(["impersonate"], "", "serviceaccounts");
export const IMPERSONATE_USERS = probe(["impersonate"], "", "users");
const IMPERSONATE_GROUPS = probe(["impersonate"], "", "groups");

/** The server refuses a request that impersonates a group without also a user or an account. */
export function groupImpersonations(holder: Holder): Proof[] {
  const groups = findProofs(holder, IMPERSONATE_GROUPS, CLUSTER_WIDE);
  if (groups.length === 0) return [];
  const scopes = holder.all.flatMap((byScope) => [...byScope.keys()]);
  const [someone]: Justification[] = [
    ...findProofs(holder, IMPERSONATE_USERS, CLUSTER_WIDE),
    ...scopes.flatMap((scope) => findProofs(holder, IMPERSONATE_ACCOUNTS, scope)),
  ];
  return someone ? groups.map((evidence) => [evidence, someone]) : [];
}
