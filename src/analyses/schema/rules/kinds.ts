import type { Identity } from "../../../core/identity.ts";
import { KUBERNETES_VERSION, type KnownKind } from "../../../core/schemas/known-kinds.ts";
import { closest, didYouMean } from "../../../core/suggest.ts";
import { FLEETWARD_GROUP, POLICY_GROUP } from "../../../core/well-known.ts";
import { isTemplated } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import type { JudgedObject } from "./judged.ts";

type Verdict = Omit<Violation, "source">;

export const unknownKind: Rule<readonly JudgedObject[]> = {
  id: "schema/unknown-kind",
  severity: "error",
  title: "An object's kind or apiVersion is misspelt, or no longer served",
  explanation: `A kind that nothing describes is left alone, since its CRD may be installed some other way. It is reported when it is a slip away from a known kind or group, or stands in the wrong group. A version or kind of a known group that Kubernetes ${KUBERNETES_VERSION} or the CRD does not serve is a warning, as older clusters may. The object's fields are not checked. An object that Kustomize builds without an apiVersion is reported too, and so is a generator config listed under \`resources\`.`,
  fix: "Correct `kind` or `apiVersion`.",
  *check(objects) {
    const verdicts = new Map<string, Verdict | undefined>();
    for (const { source, identity, known, catalogue } of objects) {
      const name = `${identity.apiVersion} ${identity.kind}`;
      // `policy/invalid-template` reports what an object in a policy lacks.
      if (known || !identity.kind || (!identity.apiVersion && source.via) || isTemplated(source, name))
        continue;
      if (!verdicts.has(name)) verdicts.set(name, unsendable(identity) ?? verdictOn(identity, catalogue));
      const verdict = verdicts.get(name);
      if (verdict) yield { ...verdict, source };
    }
  },
};

/** Kustomize builds both of these, and no cluster takes them. */
function unsendable({ apiVersion, group, kind }: Identity): Verdict | undefined {
  if (kind === "PolicyGenerator" && group === POLICY_GROUP)
    return {
      path: ["kind"],
      message: "this generator config is sent as an object, so it generates nothing",
      hint: "in the kustomization, list its file under generators and not under resources",
    };
  if (apiVersion) return undefined;
  return {
    path: ["apiVersion"],
    message: `this ${kind} has no apiVersion, or one that is not a string`,
    hint: "set apiVersion",
  };
}

const groupOf = ({ apiVersion }: KnownKind): string =>
  apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

function verdictOn(
  { apiVersion, group, kind }: Identity,
  catalogue: readonly KnownKind[],
): Verdict | undefined {
  const inGroup = catalogue.filter((known) => groupOf(known) === group);
  const namesakes = catalogue.filter((known) => known.kind === kind);
  const message = `${apiVersion} has no kind ${kind}`;
  const useVersion = (known: KnownKind): Verdict => ({
    path: ["apiVersion"],
    message,
    hint: `use apiVersion ${known.apiVersion}`,
  });

  const otherVersion = inGroup.find((known) => known.kind === kind);
  if (otherVersion)
    return {
      ...useVersion(otherVersion),
      severity: "warning",
      message: `${kind} is not served as ${apiVersion}`,
    };
  // A custom group needs a dot, and cannot be one of Kubernetes's own.
  const isBuiltIn = !group.includes(".") || inGroup.some(({ from }) => from === "kubernetes");
  const home = namesakes.find((known) =>
    isBuiltIn ? known.from === "kubernetes" : isSlip(group, known, inGroup),
  );
  if (home) return useVersion(home);
  const kinds = inGroup.map((known) => known.kind);
  // An Access is expanded before any schema is applied, so it has none here.
  if (group === FLEETWARD_GROUP && kind !== "Access")
    return {
      path: ["kind"],
      message,
      hint: didYouMean(kind, ["Access", ...kinds], "use Access or PassSecretGrant"),
    };
  const meant = closest(kind, kinds);
  // Custom groups have kinds that we do not know, and their names are often alike.
  if (meant && (isBuiltIn || Math.abs(meant.length - kind.length) < 2))
    return {
      path: ["kind"],
      message,
      hint: `did you mean "${meant}"?`,
      severity: isBuiltIn ? "error" : "warning",
    };
  if (!isBuiltIn) return undefined;
  return {
    path: ["kind"],
    severity: "warning",
    message: `Kubernetes ${KUBERNETES_VERSION} does not serve ${kind} in ${apiVersion} by default`,
    hint: "correct apiVersion, or move to the kind that replaced it",
  };
}

function isSlip(group: string, known: KnownKind, inGroup: readonly KnownKind[]): boolean {
  if (inGroup.length > 0)
    return (
      known.from === "fleetward" &&
      inGroup.some(({ from }) => from === "fleetward") &&
      known.kind.startsWith("Placement")
    );
  return closest(group, [groupOf(known)]) !== undefined;
}
