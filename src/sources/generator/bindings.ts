import type { Problem } from "../../core/finding.ts";
import { byBytes } from "../../core/order.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { POLICY_GROUP } from "../../core/well-known.ts";
import { PLACEMENT_APIS, POLICY_API, type PlacementKind } from "./api.ts";
import type { GeneratorPlan } from "./plan.ts";
import type { Report } from "./report.ts";
import type { PlacedSubject } from "./subjects.ts";

/** One PlacementBinding for each placement, in the order of the placements' names. */
export function buildBindings(
  subjectsByPlacement: ReadonlyMap<string, readonly PlacedSubject[]>,
  kind: PlacementKind,
  plan: GeneratorPlan,
  report: Report,
): Sourced[] {
  const nameFor = bindingNamer(plan.config.placementBindingDefaults?.name, report);
  const taken = new Set<string>();
  return [...subjectsByPlacement]
    .toSorted(([a], [b]) => byBytes(a, b))
    .map(([placement, subjects]) => {
      const name = nameFor(placement, subjects);
      const origin = bindingOrigin(subjects, plan.origin);
      if (taken.has(name)) report.warn(origin, [], duplicateBinding(name));
      taken.add(name);
      const object = {
        apiVersion: POLICY_API,
        kind: "PlacementBinding",
        metadata: { name, namespace: plan.namespace },
        placementRef: { apiGroup: PLACEMENT_APIS[kind].group, kind, name: placement },
        subjects: subjects.map((subject) => ({
          apiGroup: POLICY_GROUP,
          kind: subject.kind,
          name: subject.name,
        })),
      };
      return { object, origin };
    });
}

function bindingOrigin(subjects: readonly PlacedSubject[], config: Origin): Origin {
  return ([field, index]) => {
    const subject = subjects[field === "subjects" && typeof index === "number" ? index : 0];
    const origin = field === "placementRef" ? (subject?.source?.origin ?? subject?.origin) : subject?.origin;
    return (origin ?? config)([]);
  };
}

/** A lone policy names its binding. Any other takes the default name, numbered from its second use. */
function bindingNamer(
  defaultName: string | null | undefined,
  report: Report,
): (placement: string, subjects: readonly PlacedSubject[]) => string {
  let uses = 0;
  return (placement, subjects) => {
    const last = subjects.at(-1) as PlacedSubject;
    if (subjects.length === 1 && last.kind === "Policy") return `binding-${last.name}`;
    uses += 1;
    if (defaultName) return uses === 1 ? defaultName : `${defaultName}${uses}`;
    const problem = { rule: "generator/binding-name", hint: "set placementBindingDefaults.name" };
    if (new Set(subjects.map(({ kind }) => kind)).size < subjects.length) {
      const message = `${subjects.length} policies or sets share placement ${placement}, so their binding needs a name`;
      report.error(last.source?.origin ?? last.origin, [], { ...problem, message });
    } else {
      const message = `the binding of set ${last.name} is named binding-${last.name}; upstream's generator leaves it unnamed`;
      report.warn(last.origin, [], { ...problem, message });
    }
    return `binding-${last.name}`;
  };
}

function duplicateBinding(name: string): Problem {
  return {
    rule: "generator/name-collision",
    message: `two PlacementBindings are named ${name}, and a hub keeps only one`,
    hint: "choose another placementBindingDefaults.name",
  };
}
