// With an inventory. Clusters are first sorted into those that every selector treats alike, so that
// policies are followed and unwrapped once for each shape, not once for each cluster.
import type { Finding } from "../../core/finding.ts";
import { append, groupBy, numbering } from "../../core/groups.ts";
import { someOf } from "../../core/words.ts";
import { arrivalsAt, type Arrivals } from "../../apis/ocm/placement/deliveries.ts";
import type { Delivery, ManagedCluster, PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { placePolicies } from "../../apis/ocm/placement/routes.ts";
import type { Root } from "../../model/fleet.ts";
import type { SentRoot } from "../../engine/sources.ts";
import { unplaced } from "./by-selector.ts";
import {
  destinationOf,
  gapsOf,
  hubObjects,
  mayHidePolicies,
  type Placing,
} from "../../engine/deliver/destination.ts";
import type { HubResolver } from "./hub-templates.ts";

interface Sending {
  readonly sent: readonly SentRoot[];
  readonly inventory: readonly ManagedCluster[];
  /** The clusters that a question is about. Undefined means all, and also what reaches none. */
  readonly only: readonly string[] | undefined;
  /** What makes every destination incomplete. */
  readonly gaps: readonly Finding[];
  /** Only some of the fleet's sources were read. */
  readonly isPart: boolean;
  readonly now: number;
  /** Undefined when there are no hub templates. */
  readonly resolve: HubResolver | undefined;
  /** The one cluster for which hub templates are filled in. Undefined means each. */
  readonly focus?: string;
}

interface Shape extends Arrivals {
  readonly names: readonly string[];
  readonly roots: readonly Root[];
}

export function placeByCluster({ sent, inventory, only, isPart, now, ...sending }: Sending): Placing {
  const everyone = inventory.map(({ name }) => name);
  const targets = sent.flatMap(({ to }) => to ?? []);
  const rootsAt = (name: string): Root[] =>
    sent.filter(({ to }) => to?.has(name) ?? true).map(({ root }) => root);
  const hubs = hubsAmong(alike(everyone, targets).map(([name]) => rootsAt(name)));
  const managed = inventory.map(withNameLabel);
  const policies = hubs.flatMap((roots) => placePolicies(roots.flatMap(hubObjects), managed, now));
  const gaps = [...sending.gaps, ...hubs.flat().flatMap(gapsOf)];

  const choices = policies.flatMap(({ routes }) =>
    routes.flatMap(({ decision, excluded }) => [decision.chosen, decision.doubtful, excluded]),
  );
  const shapes = alike(only ?? everyone, [...targets, ...choices]).map((names): Shape => ({
    names,
    roots: rootsAt(names[0]),
    ...distinct(arrivalsAt(names[0], policies)),
  }));
  const order = new Map(everyone.map((name, index) => [name, index]));
  const focused = managed.filter(({ name }) => name === (sending.focus ?? name));
  const resolved = sending.resolve ? byHubTemplates(shapes, focused, sending.resolve) : shapes;
  const destinations = [...groupBy(resolved, contentKey()).values()].map((group) => {
    const clusters = group
      .flatMap(({ names }) => names)
      .toSorted((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    const label = someOf(clusters, 1);
    return destinationOf({ ...group[0], label, clusters, gaps: [...gaps, ...group[0].unknowns], isPart });
  });
  if (only) return { destinations, policies };

  const unsent = sent.filter(({ to }) => to?.size === 0).map(({ root }) => root);
  const stranded = unsent.flatMap((root) => placePolicies(hubObjects(root), [], now));
  const arrived = new Set(shapes.flatMap(({ deliveries }) => deliveries.map(({ policy }) => policy.object)));
  const all = [...policies, ...stranded];
  return {
    policies: all,
    destinations: [
      ...destinations,
      ...unsent.map((root) =>
        destinationOf({ label: `${root.path} (sent to no cluster)`, roots: [root], isPart: true }),
      ),
      // Each is reviewed once, however many hubs hold it.
      ...unplaced(all, gaps, ({ object }) => arrived.has(object) || !arrived.add(object)),
    ],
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
        unknowns: [...shape.unknowns, ...own.flatMap((variant) => variant?.errors ?? [])],
      };
    });
  });
}

/** The distinct sets of roots that make a cluster a hub. */
function hubsAmong(rootLists: readonly (readonly Root[])[]): (readonly Root[])[] {
  const all = [...new Set(rootLists.flat())];
  const hubRoots = all.filter((root) => hubObjects(root).length > 0 || mayHidePolicies(root));
  const lists = rootLists.map((roots) => hubRoots.filter((root) => roots.includes(root)));
  const groups = groupBy(lists, (roots) => roots.map((root) => hubRoots.indexOf(root)).join());
  return [...groups.values()].map(([roots]) => roots);
}

/** Hubs label each cluster with its name, and PlacementRules rely on that. An export shows the real labels. */
export function withNameLabel(cluster: ManagedCluster): ManagedCluster {
  return cluster.exported ? cluster : { ...cluster, labels: { name: cluster.name, ...cluster.labels } };
}

/** Groups the names that are in exactly the same sets. */
function alike(names: readonly string[], sets: readonly ReadonlySet<string>[]): [string, ...string[]][] {
  const memberships = new Map<string, string>();
  for (const [index, set] of [...new Set(sets)].entries()) {
    for (const name of set) memberships.set(name, `${memberships.get(name) ?? ""}${index},`);
  }
  return [...groupBy(names, (name) => memberships.get(name) ?? "").values()];
}

/** A source that goes to several hubs still sends each policy to a cluster once. */
function distinct(arrivals: Arrivals): Arrivals {
  const strongest = new Map<PlacedPolicy["object"], Delivery>();
  for (const delivery of arrivals.deliveries) {
    if (strongest.get(delivery.policy.object)?.remediationAction !== "enforce")
      strongest.set(delivery.policy.object, delivery);
  }
  return { ...arrivals, deliveries: [...strongest.values()] };
}

/** Equal for shapes that different selectors happen to give the same content. */
function contentKey(): (shape: Shape) => string {
  const numberOf = numbering();
  const sentKey = ({ policy, remediationAction }: Delivery): string =>
    `${numberOf(policy.object)}${remediationAction}`;
  return ({ roots, deliveries, possible, unknowns }) =>
    [roots.map(numberOf), deliveries.map(sentKey), possible.map(sentKey), unknowns.map(numberOf)].join(";");
}
