import { deliveriesAt, hubObjects, policiesOf } from "../../apis/ocm/delivered.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import type { PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../apis/ocm/unwrap/contents.ts";
import { gapsOfTemplate, strongestAction } from "../../apis/ocm/unwrap/stakes.ts";
import { groupBy } from "../../core/groups.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import type { Rendered } from "../../model/rendered.ts";

/** Templates and undecided placements leave a root's output whole, but not the picture of what it does. */
export function reviewer(
  fleet: Pick<Fleet, "deployers" | "destinations">,
): (root: Root) => Partial<Rendered> {
  const variants = variantsAt(fleet.destinations);
  const policies = groupBy(policiesOf(fleet), ({ root }) => root);
  return (root) => {
    const own = policies.get(root.path) ?? [];
    const placed = groupBy(own, ({ object }) => object);
    const templates = hubObjects(root)
      .filter(({ object }) => ocmKindOf(object) === "Policy" || ocmKindOf(object) === "ConfigurationPolicy")
      .flatMap((source) => [...(variants.get(source.object) ?? placed.get(source.object) ?? [source])])
      .flatMap((policy) =>
        contentsOf(policy).map((template) => ({ template, action: strongestAction(policy) })),
      );
    return {
      findings: templates.flatMap(({ template }) => template.findings),
      gaps: [
        ...templates.flatMap(({ template, action }) => gapsOfTemplate(template, action)),
        ...own.flatMap(({ routes }) => routes).flatMap(({ decision }) => decision.gaps),
      ],
    };
  };
}

/** The forms in which each written Policy reaches clusters, once its hub templates are filled in. */
function variantsAt(destinations: readonly Destination[]): Map<ValueMap, Set<PlacedPolicy>> {
  const variants = new Map<ValueMap, Set<PlacedPolicy>>();
  for (const { policy } of destinations.flatMap(deliveriesAt)) {
    const written = policy.written ?? policy.object;
    variants.set(written, (variants.get(written) ?? new Set()).add(policy));
  }
  return variants;
}
