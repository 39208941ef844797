// What a destination's sources say about tenancy, for the commands that never see the cluster.
import { identityOf } from "../../core/identity.ts";
import { listAt, stringAt, type Value } from "../../core/value.ts";
import type { Placed } from "../../model/placed.ts";
import { grantLevelOf, isGrant, readGrant, type SecretGrant } from "./grants.ts";
import type { PassSecret } from "./pass-secret.ts";

export interface DeclaredGrant extends SecretGrant {
  readonly source: Placed;
}

export interface DeclaredOperator {
  readonly home: string;
  readonly isStrict: boolean;
}

export interface DeclaredTenancy {
  readonly grants: readonly DeclaredGrant[];
  /** Those whose Deployments the sources hold. */
  readonly operators: readonly DeclaredOperator[];
}

export function declaredTenancy(objects: readonly Placed[]): DeclaredTenancy {
  const applied = objects.filter(({ intent }) => intent === "applied");
  return {
    grants: applied
      .filter(({ object }) => isGrant(object))
      .map((source) => ({ ...readGrant(source.object), source })),
    operators: applied.flatMap(operatorsIn),
  };
}

/** The operators with a Deployment in the sources, and those that grants name. */
export function knownOperators({ grants, operators }: DeclaredTenancy): DeclaredOperator[] {
  const named = new Set(grants.flatMap(({ release }) => release ?? []));
  for (const { home } of operators) named.delete(home);
  return [...operators, ...[...named].map((home) => ({ home, isStrict: false }))];
}

/** Of the known operators, those that may come to serve a PassSecret. It is served by one. */
export function serversOf(passSecret: PassSecret, tenancy: DeclaredTenancy): DeclaredOperator[] {
  const known = knownOperators(tenancy);
  const own = known.filter(({ home }) => home === passSecret.namespace);
  if (own.length > 0) return own;
  const coverages = known.map((operator) =>
    grantLevelOf(passSecret, { ...operator, grants: tenancy.grants, protectedSecrets: [] }),
  );
  return known.filter((_, i) => coverages[i] === Math.max(...coverages));
}

function operatorsIn({ object }: Placed): DeclaredOperator[] {
  if (object.kind !== "Deployment") return [];
  return listAt(object, "spec", "template", "spec", "containers").flatMap((container) => {
    const words = [...listAt(container, "command"), ...listAt(container, "args")].filter(
      (word) => typeof word === "string",
    );
    const line = words.join(" ");
    if (!/\boperator\b.*--controllers[ =]\S*\bpass-secret\b/.test(line)) return [];
    const home =
      /--namespace[ =](\S+)/.exec(line)?.[1] ??
      variableOf(container, "OPERATOR_NAMESPACE") ??
      identityOf(object).namespace;
    const isStrict =
      line.includes("--strict-tenancy") || /^true$/i.test(variableOf(container, "PASS_STRICT_TENANCY") ?? "");
    return home ? [{ home, isStrict }] : [];
  });
}

function variableOf(container: Value, name: string): string | undefined {
  return stringAt(
    listAt(container, "env").findLast((variable) => stringAt(variable, "name") === name),
    "value",
  );
}
