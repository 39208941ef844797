// With an inventory. Clusters are first sorted into those that every selector treats alike, so that
// policies are followed and unwrapped once for each shape, not once for each cluster.
import { shipmentOf } from "../../apis/ocm/delivered.ts";
import { arrivalsAt, type Arrivals } from "../../apis/ocm/placement/deliveries.ts";
import type { Delivery, ManagedCluster, PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { append, groupAlike, groupBy, numbering } from "../../core/groups.ts";
import type { DeliveryContext, Routing, Sender } from "../../model/deliverer.ts";
import { gapOfError } from "../../model/gap.ts";
import { unplacedAudiences } from "./by-selector.ts";
import { loadHubResolver, type HubResolver } from "./hub-templates.ts";
import { policiesAt } from "./policies.ts";

interface Shape extends Arrivals {
  readonly names: readonly string[];
}

export async function routeToClusters(
  senders: readonly Sender[],
  inventory: readonly ManagedCluster[],
  { focus, sent, now }: DeliveryContext,
): Promise<Routing> {
  const managed = inventory.map(withNameLabel);
  const placedBy = (isListed: boolean, clusters: readonly ManagedCluster[]): PlacedPolicy[] =>
    policiesAt(
      senders.filter((hub) => hub.isListed === isListed),
      clusters,
      now,
    );
  const [policies, stranded] = [placedBy(true, managed), placedBy(false, [])];
  const choices = policies.flatMap(({ routes }) =>
    routes.flatMap(({ decision, excluded }) => [decision.chosen, decision.doubtful, excluded]),
  );
  const everyone = inventory.map(({ name }) => name);
  const shapes = groupAlike(everyone, choices).map((names): Shape => ({
    names,
    ...arrivalsAt(names[0], policies),
  }));
  const resolve = await loadHubResolver(policies, sent);
  const focused = managed.filter(({ name }) => focus?.has(name) ?? true);
  const resolved = resolve ? byHubTemplates(shapes, focused, resolve) : shapes;
  const arrived = new Set(shapes.flatMap(({ deliveries }) => deliveries.map(({ policy }) => policy.object)));
  const deployers = [...policies, ...stranded];
  return {
    deployers,
    loads: [...groupBy(resolved, contentKey()).values()].map((same) => ({
      clusters: same.flatMap(({ names }) => names),
      shipments: [
        ...same[0].deliveries.map((delivery) => shipmentOf(delivery)),
        ...same[0].possible.map((delivery) => shipmentOf(delivery, false)),
      ],
      gaps: same[0].gaps,
    })),
    // Each is reviewed once, however many hubs hold it.
    audiences: unplacedAudiences(deployers, ({ object }) => arrived.has(object) || !arrived.add(object)),
  };
}

/** Fills in hub templates, and parts a shape only where its clusters get different results. */
function byHubTemplates(
  shapes: readonly Shape[],
  clusters: readonly ManagedCluster[],
  resolve: HubResolver,
): Shape[] {
  const shapeOf = new Map(shapes.flatMap((shape) => shape.names.map((name) => [name, shape] as const)));
  const receivers = new Map<PlacedPolicy, ManagedCluster[]>();
  for (const cluster of clusters) {
    for (const { policy } of shapeOf.get(cluster.name)?.deliveries ?? []) append(receivers, policy, cluster);
  }
  const variants = new Map([...receivers].map(([policy, to]) => [policy, resolve(policy, to)]));
  const numberOf = numbering();
  return shapes.flatMap((shape) => {
    const tables = shape.deliveries.map(({ policy }) => variants.get(policy));
    const groups = groupBy(shape.names, (name) => tables.map((table) => numberOf(table?.get(name))).join());
    return [...groups.values()].map((names) => {
      const own = tables.map((table) => table?.get(names[0]));
      const deliveries = shape.deliveries.map((delivery, i) => ({
        ...delivery,
        policy: own[i]?.policy ?? delivery.policy,
      }));
      return {
        ...shape,
        names,
        deliveries,
        gaps: [...shape.gaps, ...own.flatMap((variant) => variant?.errors.map(gapOfError) ?? [])],
      };
    });
  });
}

/** Hubs label each cluster with its name, and PlacementRules rely on that. An export shows the real labels. */
export function withNameLabel(cluster: ManagedCluster): ManagedCluster {
  return cluster.exported ? cluster : { ...cluster, labels: { name: cluster.name, ...cluster.labels } };
}

/** Equal for shapes that different selectors happen to give the same content. */
function contentKey(): (shape: Shape) => string {
  const numberOf = numbering();
  const sentKey = ({ policy, remediationAction }: Delivery): string =>
    `${numberOf(policy.object)}${remediationAction}`;
  return ({ deliveries, possible, gaps }) =>
    [deliveries.map(sentKey), possible.map(sentKey), gaps.map(numberOf)].join(";");
}
