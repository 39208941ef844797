// Deleting a Namespace or a CRD deletes other objects with it. It must take none that is to stay.
import pMap from "p-map";
import type { Discovery, ServedResource } from "../../adapters/kube/discovery.ts";
import { hasStatus, KubeError } from "../../adapters/kube/errors.ts";
import { describeObject, isDeleted, uidOf } from "../../core/identity.ts";
import { keepMarkOf } from "../../core/keep-marks.ts";
import { listAt, stringAt, type ValueMap } from "../../core/value.ts";
import { someOf } from "../../core/words.ts";
import { ID, membershipOf } from "./inventory.ts";
import { isOurCreation } from "./marks.ts";
import { spared, type Step } from "./model.ts";
import { CRD_KIND, groupKind, groupKindOf, NAMESPACE_KIND } from "./order.ts";
import { othersEntries, ownFields } from "./ownership.ts";
import type { ApplySession } from "./session.ts";

/** Records of what happened, which nobody would miss. */
const TRACES = ["Event", "Event.events.k8s.io"];

/** Looks into a Namespace or CRD that is to be pruned. `leftovers` are all of the run's. */
export async function unlessHolding(
  step: Step,
  leftovers: readonly Step[],
  discovery: Discovery,
  session: ApplySession,
): Promise<Step> {
  if (step.action !== "pruned" || ![NAMESPACE_KIND, CRD_KIND].includes(groupKindOf(step.object))) return step;
  const contents = await contentsOf(step, discovery, session).catch((error: unknown) => {
    if (hasStatus(error, 403, 404, 500, 503) || error instanceof Unlisted) return error as KubeError;
    throw error;
  });
  if (contents instanceof KubeError)
    return spared(step, `what it holds cannot be listed: ${contents.message}`);
  const fates = new Map(leftovers.map(({ object, action }) => [uidOf(object), action]));
  const rest = contents.filter((object) => !isDeleted(object) && fates.get(uidOf(object)) !== "pruned");
  const claimed = rest.filter((object) => fates.has(uidOf(object)) || isClaimed(object));
  if (claimed.length > 0)
    return spared(step, `it would take ${namedObjects(claimed)} with it, which must stay`);
  const others = rest.filter(isSomeonesWork);
  if (others.length === 0) return step;
  return isOurCreation(step.object)
    ? { ...step, notes: [`warning: it takes ${namedObjects(others)} with it`] }
    : spared(step, `fleetward is not known to have created it, and it holds ${namedObjects(others)}`);
}

class Unlisted extends KubeError {}

async function contentsOf(
  { object, address: { name } }: Step,
  discovery: Discovery,
  { client, options }: ApplySession,
): Promise<ValueMap[]> {
  const isNamespace = groupKindOf(object) === NAMESPACE_KIND;
  const { unavailable } = discovery;
  const kinds = deletableKinds(discovery).filter(({ isNamespaced, plural, group }) =>
    isNamespace ? isNamespaced : `${plural}.${group}` === name,
  );
  if (isNamespace && unavailable.length > 0) throw new Unlisted(`${someOf(unavailable)} is down`);
  if (kinds.length === 0) throw new Unlisted("no version of it is served");
  const lists = await pMap(
    kinds,
    async ({ apiVersion, kind, plural }) => {
      const place = { apiVersion, plural, namespace: isNamespace ? name : undefined };
      const { items } = await client.list(place, { metadataOnly: true });
      return items.map((item) => ({ ...item, apiVersion, kind }));
    },
    { concurrency: options.concurrency },
  );
  return lists.flat();
}

/** The kinds whose objects can go with another, each at its preferred version. */
export function deletableKinds({ resources }: Discovery): ServedResource[] {
  const deletable = resources.filter(
    (each) =>
      each.verbs.includes("list") && each.verbs.includes("delete") && !TRACES.includes(groupKind(each)),
  );
  return [...new Map(deletable.toReversed().map((each) => [groupKind(each), each])).values()];
}

/** It is marked to be kept, or is an inventory or a member of one. */
export function isClaimed(object: ValueMap): boolean {
  return (
    (keepMarkOf(object) ?? membershipOf(object) ?? stringAt(object, "metadata", "labels", ID)) !== undefined
  );
}

/** What Kubernetes or an owner made would be made again. */
function isSomeonesWork(object: ValueMap): boolean {
  if (listAt(object, "metadata", "ownerReferences").length > 0) return false;
  return othersEntries(object).length > 0 || ownFields(object) !== undefined;
}

export function namedObjects(objects: readonly ValueMap[]): string {
  return someOf(objects.map(describeObject).toSorted());
}
