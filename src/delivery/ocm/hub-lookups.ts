import { identityOf } from "../../core/identity.ts";
import { sensitivePaths } from "../../core/sensitive.ts";
import { mapAt } from "../../core/value.ts";
import type { ManagedCluster } from "../../apis/ocm/placement/model.ts";
import type { Answer, Query } from "../../apis/ocm/templates/engine.ts";
import type { SentRoot } from "../../engine/sources.ts";

const UNKNOWN: Answer = { status: "unknown", cause: "only the hub can answer this" };

/**
 * Answers a hub template's lookups where the sources settle them: an exported ManagedCluster, or a ConfigMap
 * that goes wherever the policy's root does. Other kinds get fields from the server, and a hub may hold more
 * than the sources do, so lists and absences are never known.
 */
export function hubLookups(
  sent: readonly SentRoot[],
  root: string,
): (query: Query, cluster: ManagedCluster) => Answer {
  const hubs = sent.find((each) => each.root.path === root)?.to;
  const answers = new Map<string, Answer>();
  return (query, { name, exported }) => {
    if (
      exported &&
      query.name === name &&
      query.kind === exported.kind &&
      query.apiVersion === exported.apiVersion
    )
      return { status: "found", objects: [exported] };
    if (query.apiVersion !== "v1" || query.kind !== "ConfigMap" || !query.name) return UNKNOWN;
    const key = `${query.namespace}/${query.name}`;
    const answer = answers.get(key) ?? configMapOn(hubs, query, sent);
    answers.set(key, answer);
    return answer;
  };
}

/** `hubs` is undefined for a root that goes to every cluster. */
function configMapOn(hubs: SentRoot["to"], query: Query, sent: readonly SentRoot[]): Answer {
  const reaches = ({ to }: SentRoot): boolean[] =>
    hubs ? [...hubs].map((hub) => to?.has(hub) ?? true) : [!to];
  const [only, ...others] = sent
    .filter((each) => !hubs || reaches(each).includes(true))
    .flatMap((each) => each.root.objects.map((source) => ({ source, from: each })))
    .filter(({ source }) => {
      const { apiVersion, kind, namespace, name } = identityOf(source.object);
      return (
        apiVersion === "v1" && kind === "ConfigMap" && namespace === query.namespace && name === query.name
      );
    });
  if (!only || others.length > 0 || reaches(only.from).includes(false)) return UNKNOWN;
  // An empty one is there for a controller to fill, and a sensitive value would lose its mark.
  const isUsable =
    Object.keys(mapAt(only.source.object, "data")).length > 0 && sensitivePaths(only.source).length === 0;
  return isUsable ? { status: "found", objects: [only.source.object] } : UNKNOWN;
}
