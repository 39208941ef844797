// What a destination's sources say about tenancy, for the commands that never see the cluster.
import { identityOf } from "../../core/identity.ts";
import type { Placed } from "../../model/placed.ts";
import { listAt, stringAt, type Value } from "../../core/value.ts";
import { isGrant, readGrant, type Grant } from "./grants.ts";

export interface DeclaredGrant extends Grant {
  readonly source: Placed;
}

export interface DeclaredTenancy {
  readonly grants: readonly DeclaredGrant[];
  /** Undefined unless the sources hold the operator's Deployment. */
  readonly operator: { readonly home: string; readonly isStrict: boolean } | undefined;
}

export function declaredTenancy(objects: readonly Placed[]): DeclaredTenancy {
  const applied = objects.filter(({ intent }) => intent === "applied");
  return {
    grants: applied
      .filter(({ object }) => isGrant(object))
      .map((source) => ({ ...readGrant(source.object), source })),
    operator: applied.flatMap(operatorsIn)[0],
  };
}

function operatorsIn({ object }: Placed): { home: string; isStrict: boolean }[] {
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
