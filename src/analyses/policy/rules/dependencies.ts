import type { PlacedPolicy } from "../../../apis/ocm/placement/model.ts";
import { append } from "../../../core/groups.ts";
import { identityOf } from "../../../core/identity.ts";
import { listAt, mapAt, stringAt, stringsAt, valueAt, type Path } from "../../../core/value.ts";
import type { Rule } from "../../../model/rule.ts";
import type { Received } from "./arrival.ts";
import { absence, hubReferenceTo, reference, type Hub } from "./hub.ts";

interface Dependency {
  readonly source: PlacedPolicy;
  readonly path: Path;
  /** The index of the one template that waits; undefined when all of the policy's do. */
  readonly template: number | undefined;
  readonly kind: string;
  /** Empty for a template, which lives in each cluster's own namespace. */
  readonly namespace: string;
  readonly name: string;
  readonly compliance: string;
}

const TEMPLATES = ["spec", "policy-templates"];

export function dependenciesOf(source: PlacedPolicy): Dependency[] {
  const { object } = source;
  const listed = (at: Path, template?: number): Dependency[] =>
    listAt(object, ...at).map((item, i) => {
      const [kind = "", name = "", written, compliance = ""] = [
        "kind",
        "name",
        "namespace",
        "compliance",
      ].map((field) => stringAt(item, field));
      const namespace =
        kind === "Policy" || kind === "PolicySet" ? written || identityOf(object).namespace : "";
      return { source, path: [...at, i, "name"], template, kind, namespace, name, compliance };
    });
  return [
    ...listed(["spec", "dependencies"]),
    ...listAt(object, ...TEMPLATES).flatMap((_, i) => listed([...TEMPLATES, i, "extraDependencies"], i)),
  ];
}

export function targetOf({ kind, namespace, name }: Dependency): string {
  return reference(kind, namespace, name);
}

export const missingDependency: Rule<Hub> = {
  id: "policy/missing-dependency",
  severity: "error",
  title: "A policy waits for something that is not in the sources",
  explanation:
    "A dependency that does not exist is never met, so the policy stays Pending and enforces nothing. Where a root is partial it is a warning.",
  fix: "Correct the dependency's name, kind or namespace, or remove it.",
  nist: ["CM-6"],
  *check(hub) {
    for (const dependency of hub.policies.flatMap(dependenciesOf)) {
      const { source, path, kind, namespace, name } = dependency;
      // Any object with a compliance status may be waited for, but only policies must come from the hub.
      const absent = /Policy(Set)?$/.test(kind) ? absence(hub, kind, namespace, name) : undefined;
      const message = `Policy ${source.name} waits for ${targetOf(dependency)}, which is not in the sources`;
      if (absent) yield { ...absent, source, path, message };
    }
  },
};

export const strandedDependency: Rule<Received> = {
  id: "policy/dependency-not-placed",
  severity: "warning",
  title: "A policy waits for one that does not reach the same clusters",
  explanation:
    "Dependencies are checked on each cluster. Where the other policy is disabled or not placed, this one stays Pending and enforces nothing. It needs the clusters of `fleetward.yaml`.",
  fix: "Place the two policies alike, or remove the dependency.",
  *check({ policies, elsewhere }) {
    const absent = new Set(elsewhere.map(({ name }) => `Policy ${name}`));
    for (const dependency of policies.flatMap(dependenciesOf).filter((each) => absent.has(targetOf(each)))) {
      const { source, path } = dependency;
      const message = `Policy ${source.name} waits for ${targetOf(dependency)}, which does not reach these clusters`;
      yield { source, path, message, hint: "place the two alike, or remove the dependency" };
    }
  },
};

interface Edge {
  readonly to: string;
  /** Absent where a set or policy waits for its own parts. */
  readonly by?: Dependency;
}

/** From each policy, set and template to what it waits for. */
type Graph = Map<string, Edge[]>;

export const circularDependency: Rule<Hub> = {
  id: "policy/circular-dependency",
  severity: "error",
  title: "Policies wait for one another",
  explanation:
    "Each stays Pending until the other reports, which it never does. Dependencies are followed through policy sets and single templates. A template with `ignorePending` does not hold up its policy.",
  fix: "Remove one of the dependencies that the finding lists.",
  nist: ["CM-6"],
  *check(hub) {
    for (const cycle of cyclesIn(graphOf(hub))) {
      const steps = cycle.flatMap(({ by }) => by ?? []);
      const [first] = steps;
      if (!first) continue;
      yield {
        source: first.source,
        path: first.path,
        message: `Policy ${first.source.name} waits for itself, through ${steps.map(targetOf).join(" and ")}`,
        hint: "remove one of these dependencies",
        related: steps.map((step) => ({
          ...step,
          message: `${step.source.name} waits for ${targetOf(step)}`,
        })),
      };
    }
  },
};

function graphOf({ policies, objects }: Hub): Graph {
  const graph: Graph = new Map();
  const active = policies.filter(({ isDisabled }) => !isDisabled);
  const nodeOf = nodeFinder(active);
  for (const policy of active) {
    const dependencies = dependenciesOf(policy).filter(({ compliance }) => compliance !== "Pending");
    const parts = templateNames(policy).flatMap((name, index) => {
      const to = `${name} of ${policy.name}`;
      const waits = dependencies.filter(({ template = index }) => template === index);
      graph.set(
        to,
        waits.map((by) => ({ to: nodeOf(by), by })),
      );
      return valueAt(policy.object, ...TEMPLATES, index, "ignorePending") === true ? [] : [{ to }];
    });
    graph.set(hubReferenceTo(policy.object), parts);
  }
  for (const { object } of objects.filter((source) => source.object.kind === "PolicySet")) {
    const members = stringsAt(object, "spec", "policies");
    graph.set(
      hubReferenceTo(object),
      members.map((name) => ({ to: reference("Policy", identityOf(object).namespace, name) })),
    );
  }
  return graph;
}

function templateNames({ object }: PlacedPolicy): string[] {
  return listAt(object, ...TEMPLATES).map((entry) => {
    const { kind, name } = identityOf(mapAt(entry, "objectDefinition"));
    return reference(kind, "", name);
  });
}

/** Policies for different clusters may name their templates alike. Then only a policy's own is certainly meant. */
function nodeFinder(policies: readonly PlacedPolicy[]): (dependency: Dependency) => string {
  const owners = new Map<string, string[]>();
  for (const policy of policies) {
    for (const name of templateNames(policy)) append(owners, name, policy.name);
  }
  return (dependency) => {
    const target = targetOf(dependency);
    const names = owners.get(target);
    if (!names) return target;
    return `${target} of ${names.length === 1 ? names[0] : dependency.source.name}`;
  };
}

/** Depth first, with a stack of its own: `orderPolicies` makes chains as long as the config. */
function* cyclesIn(graph: Graph): Iterable<Edge[]> {
  const done = new Set<string>();
  const stack = [
    { edge: { to: "" } as Edge, rest: [...graph.keys()].map((to): Edge => ({ to })).toReversed() },
  ];
  const depths = new Map<string, number>();
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const edge = top.rest.pop();
    if (!edge) {
      done.add(top.edge.to);
      stack.pop();
    } else if (!depths.has(edge.to)) {
      depths.set(edge.to, stack.push({ edge, rest: (graph.get(edge.to) ?? []).toReversed() }));
    } else if (!done.has(edge.to)) {
      yield [...stack.slice(depths.get(edge.to)).map((frame) => frame.edge), edge];
    }
  }
}
