import type { ImpliedSelector } from "../../apis/ocm/generator.ts";
import type { Sourced } from "../../core/origin.ts";
import type { WrittenDocument } from "../../core/yaml/written.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { PlacementKind } from "./api.ts";
import { buildBindings } from "./bindings.ts";
import { checkPolicyNames } from "./check-names.ts";
import { checkSettings } from "./check-settings.ts";
import { loadContents } from "./entries.ts";
import type { Loader } from "./loader.ts";
import { Placements } from "./placements.ts";
import { planConfig } from "./plan.ts";
import { buildPolicies } from "./policies.ts";
import { planSets, policySet } from "./policy-sets.ts";
import { parseConfig } from "./read-config.ts";
import { Report } from "./report.ts";
import { placementKind, planSubjects } from "./subjects.ts";

/**
 * Turns one PolicyGenerator config into Policies, PolicySets, placements and bindings, in that order.
 * It goes on past every mistake, so with errors the objects are those that could still be made.
 */
export async function generate(
  document: WrittenDocument,
  loader: Loader,
  defaultKind: PlacementKind,
): Promise<Rendered> {
  const report = new Report();
  const { config, origin, findings } = parseConfig(document);
  report.add(findings);
  const plan = planConfig(config, origin);
  checkPolicyNames(plan, report);
  checkSettings(plan, report);

  const contents = await loadContents(plan, loader, report);
  const policies = buildPolicies(plan, contents, report);
  const sets = planSets(plan);

  const { namespace } = plan;
  const subjects = planSubjects(plan, sets, {
    loader,
    namespace,
    report,
    files: new Map<string, Sourced | undefined>(),
  });
  const kind = placementKind(subjects, defaultKind, report);
  const placements = new Placements(kind, namespace, report);
  for (const subject of subjects) if (subject.isPlaced) placements.place(subject);
  const bindings = buildBindings(placements.subjects, kind, plan, report);
  const implied = subjects
    .filter(({ source, hasEmptySelector }) => !source && !hasEmptySelector)
    .map(({ unselected }): ImpliedSelector => ({ kind: "implied-selector", origin: unselected }));

  return {
    objects: [
      ...policies,
      ...sets.map((set) => policySet(set, namespace)),
      ...placements.objects,
      ...bindings,
    ],
    findings: report.findings,
    gaps: contents.gaps,
    facts: [...contents.facts, ...implied],
  };
}
