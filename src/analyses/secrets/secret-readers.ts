// From which namespaces a PassSecret could copy some entries of the store.
import { declaredTenancy, knownOperators, serversOf } from "../../apis/pass-secret/declared-tenancy.ts";
import { letsRead } from "../../apis/pass-secret/grants.ts";
import type { PassSecret } from "../../apis/pass-secret/pass-secret.ts";
import { writersOf } from "../../apis/rbac/goals.ts";
import type { AccessGraph, Route } from "../../apis/rbac/graph.ts";
import { identityOf } from "../../core/identity.ts";
import { isDnsLabel } from "../../core/names.ts";
import { FLEETWARD_GROUP } from "../../core/well-known.ts";
import type { Placed } from "../../model/placed.ts";

export interface SecretReaders {
  /** The operators' namespaces, or those that may be one. */
  readonly homes: readonly string[];
  /** Those that a grant lets read one of the entries. */
  readonly tenants: readonly string[];
  readonly unseen: readonly string[];
}

export function namespacesReading(
  objects: readonly Placed[],
  claims: readonly PassSecret[],
  entries: readonly string[],
): SecretReaders {
  const tenancy = declaredTenancy(objects);
  const { grants, operators } = tenancy;
  // A pattern is tried on every namespace that the sources mention, and on what `{namespace}` may stand for.
  const mentioned = objects
    .map(({ object }) => identityOf(object))
    .map(({ kind, namespace, name }) => (kind === "Namespace" ? name : namespace));
  const candidates = new Set([
    ...mentioned,
    ...grants.flatMap(({ namespaces }) => namespaces),
    ...entries.flatMap((entry) => entry.split("/")),
  ]);
  const tenants = [...candidates]
    .filter(isDnsLabel)
    .filter((namespace) =>
      grants.some((grant) => entries.some((entry) => letsRead(grant, namespace, entry))),
    );
  const own = [...new Set(claims.map(({ namespace }) => namespace))];
  // Every release counts, since the sources cannot show that two of them have different stores.
  const known = knownOperators(tenancy).map(({ home }) => home);
  const guessed = operators.length > 0 ? [] : own.filter((namespace) => !tenants.includes(namespace));
  const homes = [...new Set([...known, ...guessed])];
  const unknownHome = "those with access to the operator's namespace, which the sources do not show";
  return { homes, tenants, unseen: homes.length === 0 ? [unknownHome] : [] };
}

/** The namespaces that may read an entry from the very store that a PassSecret is served from. */
export function sureTenantsOf(
  objects: readonly Placed[],
  claim: PassSecret,
  entry: string,
): readonly string[] {
  const tenancy = declaredTenancy(objects);
  const servers = serversOf(claim, tenancy).map(({ home }) => home);
  const others = new Set(
    tenancy.grants.filter(({ release }) => release && !servers.includes(release)).map(({ source }) => source),
  );
  return namespacesReading(
    objects.filter((placed) => !others.has(placed)),
    [],
    [entry],
  ).tenants;
}

export function grantWriters(graph: AccessGraph): Route[] {
  const grants = { group: FLEETWARD_GROUP, resource: "passsecretgrants", namespace: "" };
  return writersOf(graph, grants, {
    action: "grants itself the entries",
    assumption: "it can write a PassSecret somewhere",
  });
}
