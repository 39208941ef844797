import pMap from "p-map";
import type { Discovery, ServedResource } from "../../adapters/kube/discovery.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import { identityOf, isDeleted, uidOf } from "../../core/identity.ts";
import { type ValueMap } from "../../core/value.ts";
import { membershipOf, PART_OF, type Inventory } from "./inventory.ts";
import type { ApplyOptions, Step } from "./model.ts";
import { CRD, groupKind, groupKindOf, keyOf, NAMESPACE } from "./order.ts";
import type { Session } from "./session.ts";

/** The members of an inventory that are not wanted any more, each `pruned` or `spared`. */
export async function findLeftovers(
  session: Session,
  inventory: Inventory,
  discovery: Discovery,
  wanted: readonly Step[],
): Promise<Step[]> {
  const places = inventory.scope.kinds.flatMap((kind) => {
    const resource = resourceFor(kind, discovery);
    if (!resource) return [];
    const namespaces = resource.isNamespaced
      ? [inventory.namespace, ...inventory.scope.namespaces]
      : [undefined];
    return namespaces.map((namespace) => ({ ...resource, namespace }));
  });
  const selection = { labelSelector: `${PART_OF}=${inventory.id}`, metadataOnly: true };
  const members = await pMap(
    places,
    async (place) =>
      (await session.client.list(place, selection)).items.map((item) => memberStep(item, place)),
    { concurrency: session.options.concurrency },
  );
  const keys = new Set(wanted.map(keyOf));
  // One object can be served under two groups.
  const uids = new Set(wanted.map(({ live }) => uidOf(live)));
  return members
    .flat()
    .filter((step) => membershipOf(step.object) === inventory.id)
    .filter((step) => !keys.has(keyOf(step)) && !uids.has(uidOf(step.object)))
    .map((step) => spared(step, whySpared(step, wanted, inventory, session.options)));
}

/** Undefined for a kind that is gone, and its objects with it. */
function resourceFor(kind: string, { resources, unavailable }: Discovery): ServedResource | undefined {
  const resource = resources.find((each) => groupKind(each) === kind);
  const down = unavailable.find((apiVersion) =>
    apiVersion.startsWith(`${kind.slice(kind.indexOf(".") + 1)}/`),
  );
  if (!resource && down)
    throw new KubeError(`the inventory may hold a ${kind}, but ${down} is down; run without --prune for now`);
  return resource;
}

function memberStep({ metadata = {} }: ValueMap, place: ServedResource & { namespace?: string }): Step {
  const { apiVersion, kind, plural, namespace } = place;
  const object = { apiVersion, kind, metadata };
  return {
    action: "pruned",
    object,
    address: { apiVersion, plural, namespace, name: identityOf(object).name },
    notes: [],
  };
}

export function spared(step: Step, why: string | undefined): Step {
  return why === undefined || step.action !== "pruned" ? step : { ...step, action: "spared", notes: [why] };
}

function whySpared(
  { object, address: { name } }: Step,
  wanted: readonly Step[],
  inventory: Inventory,
  options: ApplyOptions,
): string | undefined {
  if (isDeleted(object)) return "it is already being deleted";
  if (groupKindOf(object) === NAMESPACE) {
    if (name === inventory.namespace) return "it holds the inventory";
    if (wanted.some(({ address }) => address.namespace === name))
      return "the sources still put objects in it";
    return options.pruneNamespaces ? undefined : "--prune-namespaces deletes it, with all that is in it";
  }
  if (groupKindOf(object) !== CRD) return undefined;
  if (wanted.some((step) => `${step.address.plural}.${identityOf(step.object).group}` === name))
    return "the sources still have objects of its kind";
  return options.pruneCrds ? undefined : "--prune-crds deletes it, with every object of its kind";
}

/** Deletes a leftover, if it is still the object that the preview showed and still in that inventory. */
export async function prune(step: Step, { client }: Session): Promise<Step> {
  const live = await client.get(step.address);
  if (!live) return step;
  const uid = uidOf(step.object);
  if (uidOf(live) !== uid || membershipOf(live) !== membershipOf(step.object))
    return spared(step, "it has changed hands since the preview");
  await client.delete(step.address, { uid });
  return step;
}
