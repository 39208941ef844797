import { deliveriesAt } from "../../../apis/ocm/delivered.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { hiddenIn } from "../../../apis/ocm/unwrap/stakes.ts";
import { describeObject, identityOf } from "../../../core/identity.ts";
import { sameValue } from "../../../core/value.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import { unknownChange, type RawChange } from "../../../model/diff/raw-change.ts";
import { both, type Blame, type Both, type SidePosition } from "../../../model/diff/sides.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { holdsTemplate } from "../../../model/placed.ts";
import { policyMovesAt } from "./presence.ts";

/** A template that did not change may still read something that did: an object, or its cluster's labels. */
export function templateInputs(
  fleets: Both<Fleet>,
  places: readonly DestinationDiff[],
  blame: Blame,
): RawChange[] {
  const edited = places.flatMap((place) =>
    place.pairs.flatMap(({ base, head }) => {
      const [side, source] = head[0] ? (["head", head[0]] as const) : (["base", base[0]] as const);
      const isData =
        source?.intent === "applied" && /^(ConfigMap|Secret)$/.test(identityOf(source.object).kind);
      return isData ? { source, place, side, quoted: `"${identityOf(source.object).name}"` } : [];
    }),
  );
  const labels = both(
    (side) => new Map(fleets[side].clusters?.map((cluster) => [cluster.name, cluster.labels])),
  );
  return places.flatMap((place) => {
    const relabelled = place.clusters.filter(
      (name) => !sameValue(labels.base.get(name), labels.head.get(name)),
    );
    const staying = deliveriesAt(place.head).filter(({ policy }) => !policyMovesAt(place).has(policy.name));
    return staying.flatMap(({ policy }) => {
      const templates = contentsOf(policy).filter(({ hasTemplates }) => hasTemplates);
      const reads = (text: string): boolean =>
        templates.some(({ object }) => holdsTemplate(object, new RegExp(text.replaceAll(/[^\w"]/g, "."))));
      const say = (what: string, at: SidePosition | undefined, rest: Partial<RawChange>): RawChange[] =>
        at
          ? [
              unknownChange(
                policy.name,
                at,
                `Policy ${policy.name} has a template that reads ${what}, which changed`,
                { area: "policy", mayHide: hiddenIn(policy), label: place.label, ...rest },
              ),
            ]
          : [];
      return [
        ...(relabelled.length > 0 && reads("ManagedClusterLabels")
          ? say("the cluster's labels", blame.inConfig(relabelled), { clusters: relabelled })
          : []),
        ...(templates.length > 0 ? edited : [])
          .filter(({ quoted }) => reads(quoted))
          .flatMap(({ source, side, place: own }) =>
            say(describeObject(source.object), own.causeOf(side, [{ source, path: [] }]), {
              clusters: place.clusters,
            }),
          ),
      ];
    });
  });
}
