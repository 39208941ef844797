// `dependencies` and `extraDependencies`, which are checked on the same cluster.
import { describeIdentity, identityOf } from "../../core/identity.ts";
import { within, type Origin, type Sourced } from "../../core/origin.ts";
import { listAt, stringAt, stringsAt, type Path, type ValueMap } from "../../core/value.ts";
import type { ClusterView } from "../../model/cluster-view.ts";
import { because, together, type Verdict } from "../../model/verdict.ts";

export interface Dependency {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly compliance: string;
  readonly origin: Origin;
}

/** A compliance, or `none` for an object that is not there or has no status. */
export type State = string;

interface Surroundings {
  readonly cluster: { readonly name: string };
  readonly view: ClusterView;
  readonly declared: ReadonlyMap<string, ValueMap>;
  /** Undefined for what the sources do not send to this cluster. */
  stateOf(dependency: Dependency): State | undefined;
}

const POLICY_API = "policy.open-cluster-management.io/v1";

/** Why a template is not delivered. Undefined when all that it depends on is met. */
export function waitFor(
  policy: Sourced,
  entry: Sourced | undefined,
  around: Surroundings,
): Verdict | undefined {
  if (!entry) return undefined;
  const home = identityOf(policy.object).namespace;
  const all = [
    ...listed(policy, ["spec", "dependencies"], home),
    ...listed(entry, ["extraDependencies"], home),
  ].flatMap((dependency) => membersOf(dependency, around.declared));
  const torn = all.find((a) =>
    all.some((b) => dependencyKey(a) === dependencyKey(b) && a.compliance !== b.compliance),
  );
  if (torn)
    return because("error", torn.origin([]), {
      message: `two dependencies want different states of ${describeIdentity(torn)}`,
      hint: "keep one of them",
    });
  const unmet = all
    .map((dependency) => ({ dependency, state: around.stateOf(dependency) ?? reported(dependency, around) }))
    .filter(({ dependency, state }) => state !== dependency.compliance);
  if (unmet.length === 0) return undefined;
  const certain = unmet.filter(({ state }) => state !== "Unknown");
  const isIgnored = entry.object.ignorePending === true;
  const type = certain.length === 0 ? "unknown" : isIgnored ? "note" : "pending";
  const reasons = (certain.length > 0 ? certain : unmet).map(({ dependency, state }) =>
    because(type, dependency.origin([]), {
      message: `waits for ${describeIdentity(dependency)} to be ${dependency.compliance}, but it ${state === "none" ? "has no status here" : `is ${state}`}`,
      ...(type === "note" && {
        hint: "the template is not evaluated, and ignorePending counts it as Compliant",
      }),
    }),
  );
  return { ...together(reasons), isWaiting: certain.length > 0 };
}

function listed({ object, origin }: Sourced, at: Path, home: string): Dependency[] {
  return listAt(object, ...at).map((item, index) => {
    const field = (name: string): string => stringAt(item, name) ?? "";
    const kind = field("kind");
    return {
      apiVersion: field("apiVersion") || POLICY_API,
      kind,
      namespace: field("namespace") || (kind === "Policy" || kind === "PolicySet" ? home : ""),
      name: field("name"),
      compliance: field("compliance"),
      origin: within(origin, ...at, index),
    };
  });
}

export function dependencyKey({
  kind,
  namespace,
  name,
}: Pick<Dependency, "kind" | "namespace" | "name">): string {
  return `${kind}/${namespace}/${name}`;
}

function membersOf(dependency: Dependency, declared: Surroundings["declared"]): Dependency[] {
  const set = dependency.kind === "PolicySet" ? declared.get(dependencyKey(dependency)) : undefined;
  if (!set) return [dependency];
  return stringsAt(set, "spec", "policies").map((name) => ({
    ...dependency,
    apiVersion: POLICY_API,
    kind: "Policy",
    name,
  }));
}

/** What the sources do not hold may come from elsewhere, so the cluster's own status is read. */
function reported(dependency: Dependency, { cluster, view, declared }: Surroundings): State {
  if (declared.has(dependencyKey(dependency))) return "none";
  const { apiVersion, kind, namespace, name } = dependency;
  // A set exists only on the hub, so its members cannot be found.
  if (kind === "PolicySet") return "Unknown";
  const answer = view.lookup(
    kind === "Policy"
      ? { apiVersion, kind, namespace: cluster.name, name: `${namespace}.${name}` }
      : { apiVersion, kind, namespace: namespace || cluster.name, name },
  );
  if (answer.status === "unknown") return "Unknown";
  return (answer.status === "found" && stringAt(answer.objects[0], "status", "compliant")) || "none";
}
