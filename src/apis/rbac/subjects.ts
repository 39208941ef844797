/** Someone who holds permissions. The kind `Role` stands for whoever has just been given that role. */
export interface Subject {
  /** `User/NAME`, `Group/NAME` or `ServiceAccount/NAMESPACE/NAME`. */
  readonly id: string;
  readonly kind: "User" | "Group" | "ServiceAccount" | "Role";
  readonly namespace: string;
  readonly name: string;
}

export const MASTERS = "system:masters";
export const AUTHENTICATED = "system:authenticated";
const UNAUTHENTICATED = "system:unauthenticated";
const ANONYMOUS = "system:anonymous";
export const ALL_ACCOUNTS = "system:serviceaccounts";

const ACCOUNT_NAME = /^system:serviceaccount:([^:/]+):([^:/]+)$/;

/** A service account is only a user with a special name, so both spellings give one subject. */
export function user(username: string): Subject {
  const [, namespace, name] = ACCOUNT_NAME.exec(username) ?? [];
  return namespace && name
    ? { id: `ServiceAccount/${namespace}/${name}`, kind: "ServiceAccount", namespace, name }
    : { id: `User/${username}`, kind: "User", namespace: "", name: username };
}

export function account(namespace: string, name: string): Subject {
  return user(`system:serviceaccount:${namespace}:${name}`);
}

export function group(name: string): Subject {
  return { id: `Group/${name}`, kind: "Group", namespace: "", name };
}

/** The namespace whose accounts make up a group such as `system:serviceaccounts:web`. */
export function accountGroupNamespace({ kind, name }: Subject): string | undefined {
  const prefix = `${ALL_ACCOUNTS}:`;
  return kind === "Group" && name.startsWith(prefix) ? name.slice(prefix.length) : undefined;
}

/** The groups that authentication adds to a subject; for a group, to each of its members. */
export function implicitGroups(subject: Subject): string[] {
  const { kind, namespace, name } = subject;
  if (kind === "ServiceAccount") return [ALL_ACCOUNTS, `${ALL_ACCOUNTS}:${namespace}`, AUTHENTICATED];
  if (kind === "User" && name === ANONYMOUS) return [UNAUTHENTICATED];
  if (kind === "Group" && (name === AUTHENTICATED || name === UNAUTHENTICATED)) return [];
  return accountGroupNamespace(subject) === undefined ? [AUTHENTICATED] : [ALL_ACCOUNTS, AUTHENTICATED];
}

/** The groups of a request made with `kubectl --as USER --as-group GROUP…`. */
export function impersonatedGroups(username: string, given: readonly string[]): string[] {
  if (given.length === 0) return implicitGroups(user(username));
  if (username === ANONYMOUS) return [...new Set([...given, UNAUTHENTICATED])];
  return given.includes(UNAUTHENTICATED) ? [...given] : [...new Set([...given, AUTHENTICATED])];
}

export function isDefaultAccount({ kind, name }: Subject): boolean {
  return kind === "ServiceAccount" && name === "default";
}

/** Whether it takes in callers that nobody has chosen. */
export function isPublic({ kind, name }: Subject): boolean {
  if (kind === "User") return name === ANONYMOUS;
  return kind === "Group" && [AUTHENTICATED, UNAUTHENTICATED, ALL_ACCOUNTS].includes(name);
}
