// The edges of the graph: how one subject comes to act as others.
import { append } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import { stringAt } from "../../core/value.ts";
import { inWords } from "../../core/words.ts";
import { CLUSTER_WIDE, describeScopes, EACH_NAMESPACE } from "../../model/access.ts";
import { findProofs, isOwn, named, type Holder, type Proof } from "./holder.ts";
import type { Rbac } from "./model.ts";
import {
  account,
  accountGroupNamespace,
  ALL_ACCOUNTS,
  group,
  MASTERS,
  user,
  type Subject,
} from "./subjects.ts";
import * as powers from "./powers.ts";

/** Something that a subject does, and what must be true on the cluster for it to work. */
export interface Act {
  readonly action: string;
  readonly assumption?: string;
  /** The assumption is about what happens to be running, which the sources do not show. */
  readonly isChancy?: boolean;
  readonly proof: Proof;
}

export interface AccessMove extends Act {
  readonly from: Subject;
  /** It reaches every subject that has one of these among its `handles`. */
  readonly targets: readonly string[];
}

type Way = Omit<AccessMove, "from">;

/** The token Secrets in the sources, by namespace. */
type StoredTokens = ReadonlyMap<string, readonly { secret: string; owner: Subject }[]>;

/** Moves name sets of subjects, so that "any account" is one edge however many there are. */
export function handles({ subject, own }: Holder): string[] {
  const { id, kind, namespace, name } = subject;
  if (kind === "Role") return [id];
  if (kind === "User") return [id, "users", "certified"];
  if (kind === "Group") {
    const accounts = accountGroupNamespace(subject) === undefined ? [] : ["accounts:", "running:"];
    return [id, "groups", ...accounts, ...(name === MASTERS ? [] : ["certified"])];
  }
  // The controller manager uses its accounts' tokens without any pod running as them.
  const hasPods = [...own.values()].some((grants) => grants.some(({ site }) => site));
  const running = hasPods ? [`running:${namespace}`, "running:"] : [];
  return [id, `accounts:${namespace}`, "accounts:", `called:${name}`, "certified", ...running];
}

function isEverywhere(scope: string): boolean {
  return scope === CLUSTER_WIDE || scope === EACH_NAMESPACE;
}

/** Whoever becomes an account joins its groups too. */
function inScope(handle: string, scope: string): string[] {
  const groups = [ALL_ACCOUNTS, ...(isEverywhere(scope) ? [] : [`${ALL_ACCOUNTS}:${scope}`])];
  return [handle, ...groups.map((name) => group(name).id)];
}

function accountsIn(set: "accounts" | "running", scope: string, names: readonly string[] = []): string[] {
  if (names.length === 0) return inScope(`${set}:${isEverywhere(scope) ? "" : scope}`, scope);
  return names.flatMap((name) =>
    inScope(isEverywhere(scope) ? `called:${name}` : account(scope, name).id, scope),
  );
}

export function identityMoves(holder: Holder, tokens: StoredTokens): AccessMove[] {
  return [...holder.own.keys()].flatMap((scope) =>
    [
      ...accountWays(holder, scope),
      ...podWays(holder, scope),
      ...storedTokenWays(holder, scope, tokens),
      ...(scope === CLUSTER_WIDE ? clusterWays(holder) : []),
    ]
      .filter(({ proof }) => isOwn(proof, holder, scope))
      .map((way) => ({ ...way, from: holder.subject })),
  );
}

function* accountWays(holder: Holder, scope: string): Generator<Way> {
  const where = describeScopes([scope]);
  for (const evidence of findProofs(holder, powers.IMPERSONATE_ACCOUNTS, scope)) {
    const targets = accountsIn("accounts", scope, evidence.rule.resourceNames);
    yield { action: `impersonates service accounts ${where}`, proof: [evidence], targets };
  }
  for (const evidence of findProofs(holder, powers.REQUEST_TOKENS, scope)) {
    const targets = accountsIn("accounts", scope, evidence.rule.resourceNames);
    yield {
      action: `requests tokens ${where}`,
      assumption: "the account exists",
      proof: [evidence],
      targets,
    };
  }
  const running = powers.runsPods(holder, scope);
  if (running) {
    const assumption = "the account exists, and admission accepts the pod";
    const action = `runs pods as any account ${where}`;
    yield { action, assumption, proof: running, targets: accountsIn("accounts", scope) };
  }
  const minting = powers.mintsTokenSecrets(holder, scope);
  if (minting) {
    const names = minting.at(-1)?.rule.resourceNames ?? [];
    const isChancy = names.length > 0;
    const assumption = `the account exists${isChancy ? `, and one of the names ${inWords(names)} is free` : ""}`;
    const action = `creates and reads a token Secret ${where}`;
    yield { action, assumption, isChancy, proof: minting, targets: accountsIn("accounts", scope) };
  }
}

function* podWays(holder: Holder, scope: string): Generator<Way> {
  const ways = [
    ["enters pods", powers.entersPods(holder, scope)],
    ["enters pods through the kubelet", powers.proxiesNodes(holder, scope)],
  ] as const;
  for (const [action, proof] of ways) {
    if (!proof) continue;
    const names = proof[0].rule.resourceNames;
    yield {
      action: `${action} ${describeScopes([scope])}`,
      assumption: `a pod runs as the account${names.length > 0 ? `, within reach of ${inWords(names)}` : ""}`,
      isChancy: true,
      proof,
      targets: accountsIn("running", scope),
    };
  }
}

function* storedTokenWays(holder: Holder, scope: string, tokens: StoredTokens): Generator<Way> {
  const reading = tokens.size > 0 ? findProofs(holder, powers.READ_SECRETS, scope) : [];
  if (reading.length === 0) return;
  for (const { secret, owner } of isEverywhere(scope)
    ? [...tokens.values()].flat()
    : (tokens.get(scope) ?? [])) {
    const evidence = named(reading, secret);
    const action = `reads the token in Secret ${owner.namespace}/${secret}`;
    if (evidence) yield { action, proof: [evidence], targets: inScope(owner.id, owner.namespace) };
  }
}

function* clusterWays(holder: Holder): Generator<Way> {
  for (const proof of powers.groupImpersonations(holder)) {
    const names = proof[0].rule.resourceNames;
    const targets = names.length > 0 ? names.map((name) => group(name).id) : ["groups"];
    yield { action: "impersonates groups", proof, targets };
  }
  for (const evidence of findProofs(holder, powers.IMPERSONATE_USERS, CLUSTER_WIDE)) {
    const names = evidence.rule.resourceNames;
    // The server checks an account's user name against `serviceaccounts`, never against `users`.
    const users = names.map(user).filter(({ kind }) => kind === "User");
    const targets = names.length > 0 ? users.map(({ id }) => id) : ["users"];
    yield { action: "impersonates users", proof: [evidence], targets };
  }
  const proof = powers.issuesCertificates(holder, CLUSTER_WIDE);
  const assumption = "the cluster signs client certificates";
  if (proof) yield { action: "issues itself a certificate", assumption, proof, targets: ["certified"] };
}

export function storedTokens({ objects }: Rbac): StoredTokens {
  const tokens = new Map<string, { secret: string; owner: Subject }[]>();
  for (const { object, intent } of objects) {
    if (intent !== "applied" || object.type !== "kubernetes.io/service-account-token") continue;
    const owner = stringAt(object, "metadata", "annotations", "kubernetes.io/service-account.name");
    const { kind, namespace: written, name } = identityOf(object);
    const namespace = written || "default";
    if (kind === "Secret" && owner)
      append(tokens, namespace, { secret: name, owner: account(namespace, owner) });
  }
  return tokens;
}
