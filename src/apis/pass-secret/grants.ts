// Tenancy: which PassSecret may put which entries where.
import { identityOf } from "../../core/identity.ts";
import { stringAt, stringsAt, valueAt, type ValueMap } from "../../core/value.ts";
import { FLEETWARD_GROUP } from "../../core/well-known.ts";
import { storePathOf, type PassSecret } from "./pass-secret.ts";
import { recordedRelease } from "./releases.ts";
import { SECRET_TYPES } from "./secret-types.ts";

export const GRANT_API_VERSION = "fleetward.dev/v1alpha1";
export const OWN_NAMESPACE = "{namespace}";

/** What a grant's two lists of namespaces may hold. */
export const NAMESPACE_PATTERNS = {
  namespaces: /^([a-z0-9-]+\*?|\*)$/,
  targetNamespaces: /^(([a-z0-9-]|\{namespace\})+\*?|\*)$/,
};

export interface SecretGrant {
  readonly name: string;
  /** The namespace of the release that it belongs to. Undefined until one uses it, unless it names one. */
  readonly release: string | undefined;
  /** Whose PassSecrets it is for. A closing `*` stands for any ending. */
  readonly namespaces: readonly string[];
  /** Folders or entries of the store. */
  readonly paths: readonly string[];
  readonly targetNamespaces: readonly string[];
  /** Undefined means every type that is no credential for the cluster. */
  readonly types: readonly string[] | undefined;
}

export interface Tenancy {
  /** The operator's namespace. */
  readonly home: string;
  /** Whether home needs grants like any other namespace. */
  readonly isStrict: boolean;
  /** Secrets in home that hold the operator's own keys. */
  readonly protectedSecrets: readonly string[];
  /** Other releases' too. */
  readonly grants: readonly SecretGrant[];
}

/** The store paths that a PassSecret may read, or why it may not write its Secret at all. */
type Permission =
  | { readonly paths: readonly string[]; readonly grants: readonly SecretGrant[] }
  | { readonly reason: "NotGranted" | "ProtectedSecret"; readonly message: string };

export function isGrant(object: ValueMap): boolean {
  return object.kind === "PassSecretGrant" && identityOf(object).group === FLEETWARD_GROUP;
}

export function readGrant(object: ValueMap): SecretGrant {
  const texts = (field: string): string[] | undefined =>
    (valueAt(object, "spec", field) ?? undefined) === undefined
      ? undefined
      : stringsAt(object, "spec", field);
  return {
    name: identityOf(object).name,
    release: stringAt(object, "spec", "operatorNamespace") || recordedRelease(object),
    namespaces: texts("namespaces") ?? [],
    paths: texts("paths") ?? [],
    targetNamespaces: texts("targetNamespaces") ?? [OWN_NAMESPACE],
    types: texts("types"),
  };
}

/** One grant must cover the source, the target and the type. The paths of all that do are added up. */
export function permissionOf(passSecret: PassSecret, tenancy: Tenancy): Permission {
  const { namespace, secret } = passSecret;
  const { home, isStrict, protectedSecrets, grants } = tenancy;
  if (secret.namespace === home && protectedSecrets.includes(secret.name)) {
    const message = `Secret ${home}/${secret.name} holds the operator's own credentials; choose another name`;
    return { reason: "ProtectedSecret", message };
  }
  const isSensitive = isSystem(secret.namespace) || isCredential(secret.type);
  if (namespace === home && !isStrict && !isSensitive) return { paths: ["/"], grants: [] };
  const covering = grants.filter(
    (grant) => isFor(grant, namespace) && allowsTarget(grant, passSecret) && allowsType(grant, secret.type),
  );
  const ours = covering.filter(({ release = home }) => release === home);
  if (ours.length > 0) return { paths: ours.flatMap((grant) => pathsFor(grant, namespace)), grants: ours };
  const message = `no PassSecretGrant lets namespace ${namespace} write a Secret of type ${secret.type} in namespace ${secret.namespace}`;
  const but = covering[0] ? `, but for one of the operator in namespace ${covering[0].release}` : "";
  return { reason: "NotGranted", message: message + but };
}

/** How far a release may serve a PassSecret: 0 not at all, 1 but for some of its paths, 2 wholly. */
export function grantLevelOf(passSecret: PassSecret, tenancy: Tenancy): 0 | 1 | 2 {
  const permission = permissionOf(passSecret, { ...tenancy, protectedSecrets: [] });
  if (!("paths" in permission)) return 0;
  const entries = passSecret.keys.flatMap(({ path }) => storePathOf(path) ?? []);
  return entries.every((entry) => coversPath(permission.paths, entry)) ? 2 : 1;
}

/** Of the grants that allow a PassSecret, those that cover one of its entries and that no release has yet. */
export function unclaimedGrants(
  grants: readonly SecretGrant[],
  namespace: string,
  entries: readonly string[],
): SecretGrant[] {
  const isUsed = (grant: SecretGrant): boolean =>
    entries.length === 0 || entries.some((entry) => letsRead(grant, namespace, entry));
  return grants.filter((grant) => grant.release === undefined && isUsed(grant));
}

export function isFor({ namespaces }: SecretGrant, namespace: string): boolean {
  return namespaces.some((pattern) => matches(pattern, namespace));
}

function pathsFor({ paths }: SecretGrant, namespace: string): string[] {
  return paths.map((path) => path.replaceAll(OWN_NAMESPACE, namespace));
}

/** Whether a grant lets some PassSecret of a namespace read an entry. */
export function letsRead(grant: SecretGrant, namespace: string, entry: string): boolean {
  return isFor(grant, namespace) && coversPath(pathsFor(grant, namespace), entry);
}

/** By whole segments: `teams/web` covers `teams/web/db`, and not `teams/website`. Only `/` covers all. */
export function coversPath(paths: readonly string[], entry: string): boolean {
  return paths.some((path) => {
    if (path === "/") return true;
    const prefix = isGrantPath(path) ? path.replace(/^\/|\/$/g, "") : undefined;
    if (prefix === undefined) return false;
    return entry.startsWith(`${prefix}/`) || (entry === prefix && !path.endsWith("/"));
  });
}

/** `.`, `..` and `*` are refused, since a reader of the grant would take them for something else. */
export function isGrantPath(path: string): boolean {
  const segments = path.replace(/^\/|\/$/g, "").split("/");
  return path === "/" || segments.every((segment) => !/^\.{0,2}$|\*/.test(segment));
}

/** The narrowest grant under which a PassSecret works. `entries` are those that it reads besides the written ones. */
export function grantFor(passSecret: PassSecret, home: string, entries: readonly string[] = []): ValueMap {
  const { namespace, name, keys, secret } = passSecret;
  const paths = new Set([...keys.flatMap(({ path }) => storePathOf(path) ?? []), ...entries]);
  return {
    apiVersion: GRANT_API_VERSION,
    kind: "PassSecretGrant",
    metadata: { name: `${namespace}.${name}`.slice(0, 253).replace(/[.-]+$/, "") },
    spec: {
      operatorNamespace: home,
      namespaces: [namespace],
      paths: [...paths].toSorted(),
      targetNamespaces: [secret.namespace],
      types: [secret.type],
    },
  };
}

function allowsTarget(
  { namespaces, targetNamespaces }: SecretGrant,
  { namespace, secret }: PassSecret,
): boolean {
  const target = secret.namespace;
  // No pattern reaches a system namespace: the grant has to spell out its name.
  if (isSystem(target)) {
    const isOwn = target === namespace && namespaces.includes(target);
    return targetNamespaces.includes(target) || (isOwn && targetNamespaces.includes(OWN_NAMESPACE));
  }
  return targetNamespaces.some((pattern) => matches(pattern.replaceAll(OWN_NAMESPACE, namespace), target));
}

function allowsType({ types }: SecretGrant, type: string): boolean {
  return types ? types.includes(type) : !isCredential(type);
}

function matches(pattern: string, namespace: string): boolean {
  return pattern.endsWith("*") ? namespace.startsWith(pattern.slice(0, -1)) : pattern === namespace;
}

export function isSystem(namespace: string): boolean {
  return namespace.startsWith("kube-");
}

export function isCredential(type: string): boolean {
  return SECRET_TYPES.get(type)?.credential !== undefined;
}
