// The garbage collector deletes what a deleted object owns, and what that owns. It must take none that is to stay.
import pMap from "p-map";
import type { Discovery, ServedResource } from "../../adapters/kube/discovery.ts";
import { ApiError, hasStatus } from "../../adapters/kube/errors.ts";
import { append } from "../../core/groups.ts";
import { isDeleted, uidOf } from "../../core/identity.ts";
import { isMap, listAt, stringAt, type ValueMap } from "../../core/value.ts";
import { deletableKinds, isClaimed, namedObjects } from "./holders.ts";
import { failed, spared, type Step } from "./model.ts";
import { CRD_KIND, groupKind, groupKindOf } from "./order.ts";
import type { ApplySession } from "./session.ts";

/** Their controller copies the owner's annotations onto them, and never takes one off again. */
const REVISIONS = ["ReplicaSet.apps", "ControllerRevision.apps"];

interface Cluster {
  readonly session: ApplySession;
  readonly discovery: Discovery;
}

/** The objects that have an owner, or why they could not be listed. */
type Owned = readonly ValueMap[] | ApiError;

/** Spares the leftovers that own an object which stays. */
export async function sparingOwners(
  leftovers: readonly Step[],
  wanted: readonly Step[],
  cluster: Cluster,
): Promise<readonly Step[]> {
  const owned = await ownedNear(leftovers.filter(isPruned), cluster);
  let [judged, earlier] = [leftovers, [] as readonly Step[]];
  // One that is spared may be owned in its turn.
  while (judged.some((step, index) => step !== earlier[index])) {
    const whyNot = objectionTo(owned, [...wanted, ...judged], cluster.discovery);
    [judged, earlier] = [judged.map((step) => (isPruned(step) ? spared(step, whyNot(step)) : step)), judged];
  }
  return judged;
}

/** Fails the replacements of objects that own one which stays: the successor has another uid, and owns nothing. */
export async function failingOwners(steps: readonly Step[], cluster: Cluster): Promise<readonly Step[]> {
  const replaced = steps.filter(({ action }) => action === "replaced");
  if (replaced.length === 0) return steps;
  const whyNot = objectionTo(await ownedNear(replaced, cluster), steps, cluster.discovery);
  return steps.map((step) => {
    const why = step.action === "replaced" ? whyNot(step) : undefined;
    if (why === undefined) return step;
    const problem = {
      rule: "apply/immutable-field",
      message: `it must be deleted to change, but ${why}`,
      hint: "restore the field, or delete it yourself with kubectl delete --cascade=orphan",
    };
    return failed({ ...step, notes: [] }, problem);
  });
}

function isPruned({ action }: Step): boolean {
  return action === "pruned";
}

/** Says why a step's object must not be deleted. `steps` are all of the run's. */
function objectionTo(
  owned: Owned,
  steps: readonly Step[],
  discovery: Discovery,
): (step: Step) => string | undefined {
  if (owned instanceof ApiError) return () => `what it owns cannot be listed: ${owned.message}`;
  const liveOf = ({ live, object }: Step): ValueMap => live ?? object;
  const isStaying = new Map(steps.map((step) => [uidOf(liveOf(step)), !isPruned(step)]));
  const stays = (object: ValueMap): boolean =>
    isStaying.get(uidOf(object)) ?? (isClaimed(object) && !REVISIONS.includes(groupKindOf(object)));
  // The run's own objects count even where their kind may not be listed.
  const known = new Map([...steps.map(liveOf), ...owned].map((object) => [uidOf(object), object]));
  const dependents = byOwner(known.values(), discovery);
  return (step) => {
    const isCrd = groupKindOf(step.object) === CRD_KIND;
    const taken = new Set(dependents.get(isCrd ? step.address.name : uidOf(liveOf(step))));
    for (const object of taken) for (const next of dependents.get(uidOf(object)) ?? []) taken.add(next);
    const kept = [...taken].filter((object) => !isDeleted(object) && stays(object));
    return kept.length > 0 ? `it owns ${namedObjects(kept)}, which must stay` : undefined;
  };
}

/** By each owner's uid, and by the name of the CRD whose deletion would delete that owner. */
function byOwner(objects: Iterable<ValueMap>, { resources }: Discovery): Map<string | undefined, ValueMap[]> {
  const crds = new Map(resources.map((each) => [groupKind(each), `${each.plural}.${each.group}`]));
  const dependents = new Map<string | undefined, ValueMap[]>();
  for (const object of objects) {
    for (const owner of ownersOf(object)) {
      append(dependents, stringAt(owner, "uid"), object);
      append(dependents, crds.get(groupKindOf(owner)), object);
    }
  }
  return dependents;
}

function ownersOf(object: ValueMap): ValueMap[] {
  return listAt(object, "metadata", "ownerReferences").filter(isMap);
}

/** A namespaced object can own only those of its namespace, and any other can own anything. */
async function ownedNear(owners: readonly Step[], { session, discovery }: Cluster): Promise<Owned> {
  if (owners.length === 0) return [];
  const namespaces = [...new Set(owners.flatMap(({ address }) => address.namespace ?? []))];
  const isWide = owners.some(({ address }) => address.namespace === undefined);
  const everywhere = async (resource: ServedResource): Promise<ValueMap[]> => {
    // One list serves for many namespaces, where the credential allows it.
    const all = isWide || namespaces.length > 1 ? await ownedIn(resource, undefined, session) : undefined;
    if (all || !resource.isNamespaced) return all ?? [];
    const lists = await pMap(namespaces, (each) => ownedIn(resource, each, session), { concurrency: 1 });
    return lists.flatMap((list) => list ?? []);
  };
  const kinds = deletableKinds(discovery).filter(({ isNamespaced }) => isWide || isNamespaced);
  try {
    return (await pMap(kinds, everywhere, { concurrency: session.options.concurrency })).flat();
  } catch (error) {
    if (error instanceof ApiError && hasStatus(error, 500, 503)) return error;
    throw error;
  }
}

/** Undefined where the credential may not look. Few may list every kind, and those must still be able to prune. */
async function ownedIn(
  { apiVersion, kind, plural }: ServedResource,
  namespace: string | undefined,
  { client }: ApplySession,
): Promise<ValueMap[] | undefined> {
  const owned: ValueMap[] = [];
  try {
    for await (const { items } of client.pages({ apiVersion, plural, namespace }, { metadataOnly: true }))
      owned.push(
        ...items.filter((item) => ownersOf(item).length > 0).map((item) => ({ ...item, apiVersion, kind })),
      );
  } catch (error) {
    if (hasStatus(error, 403, 404)) return undefined;
    throw error;
  }
  return owned;
}
