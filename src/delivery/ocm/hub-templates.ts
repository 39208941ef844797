// Fills in the hub templates that the sources settle. Clusters for which a policy comes out the same get
// the very same value, so they stay in one group.
import type { Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import { LIMITS } from "../../core/limits.ts";
import { formatPosition, wrapping, type Sourced } from "../../core/origin.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { withField, type Path, type ValueMap } from "../../core/value.ts";
import type { ManagedCluster, PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import type { Answer, Query, Templates } from "../../apis/ocm/templates/engine.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import type { SentRoot } from "../../engine/sources.ts";
import { hubObjects } from "../../engine/deliver/destination.ts";
import { hubLookups } from "./hub-lookups.ts";

/** A policy as some clusters get it. A template that is unknown or fails stays as it was written. */
interface Variant {
  readonly policy: PlacedPolicy;
  readonly errors: readonly Finding[];
}

/** Gives each of the clusters its variant. A policy without hub templates has none. */
export type HubResolver = (
  policy: PlacedPolicy,
  clusters: readonly ManagedCluster[],
) => ReadonlyMap<string, Variant>;

const OPENING = /\{\{hub/;

/** Undefined when no policy has a hub template, in which case the engine is not even loaded. */
export async function loadHubResolver(sent: readonly SentRoot[]): Promise<HubResolver | undefined> {
  const policies = sent.flatMap(({ root }) => hubObjects(root)).map(({ object }) => object);
  const templated = policies.filter((object) => holdsTemplate(object, OPENING));
  if (templated.length === 0) return undefined;
  const { loadTemplates } = await import("../../apis/ocm/templates/engine.ts");
  const templates = await loadTemplates({}, templated);
  return (policy, clusters) => variantsOf(policy, clusters, templates, sent);
}

/** What one of a policy's templates gives for one cluster. */
interface Result {
  readonly key: string;
  readonly filled?: readonly [Path, Sourced];
  readonly error?: Finding;
}

function variantsOf(
  policy: PlacedPolicy,
  clusters: readonly ManagedCluster[],
  templates: Templates,
  sent: readonly SentRoot[],
): Map<string, Variant> {
  const answer = hubLookups(sent, policy.root);
  const live = contentsOf(policy).filter(
    ({ object, phases }) => phases.onHub && holdsTemplate(object, OPENING),
  );
  const columns = live.map(({ object, origin, path }) => {
    const distinct = new Map<ValueMap | string, Result>();
    const results: Result[] = [];
    for (const cluster of clusters) {
      const lookup = (query: Query): Answer => answer(query, cluster);
      const outcome = templates.renderDefinition(
        { object, origin },
        { phase: "hub", cluster, policy: policy.object, lookup },
      );
      const error = outcome.status === "error" ? outcome.finding : undefined;
      // A label that the inventory lacks is more likely left out of it than missing on the hub.
      const value = outcome.status === "rendered" && !outcome.hasNoValue ? outcome.value : undefined;
      const identity = value?.object ?? (error ? formatPosition(error) + error.message : "");
      const result = distinct.get(identity) ?? {
        key: String(distinct.size),
        filled: value && [path, value],
        error,
      };
      // Every variant is analysed on its own, and a template that prints the name has one for each cluster.
      if (distinct.set(identity, result).size > LIMITS.hubTemplateVariants) return [];
      results.push(result);
    }
    return results;
  });
  const rows =
    live.length === 0
      ? []
      : clusters.map(({ name }, i) => ({ name, results: columns.flatMap((column) => column[i] ?? []) }));
  const groups = groupBy(rows, ({ results }) => results.map(({ key }) => key).join());
  return new Map(
    [...groups.values()].flatMap((group) => {
      const variant = variantOf(policy, group[0].results);
      return group.map(({ name }) => [name, variant] as const);
    }),
  );
}

function variantOf(policy: PlacedPolicy, results: readonly Result[]): Variant {
  const errors = results.flatMap(({ error }) => error ?? []);
  const parts = results.flatMap(({ filled }) => (filled ? [filled] : []));
  if (parts.length === 0) return { policy, errors };
  const object = parts.reduce((whole, [path, part]) => withField(whole, path, part.object), policy.object);
  const origin = wrapping(policy.origin, () => parts.map(([path, part]) => [path, part.origin] as const));
  return { policy: { ...policy, object, origin, written: policy.object }, errors };
}
