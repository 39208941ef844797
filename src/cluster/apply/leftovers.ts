// The members of an inventory that are not wanted any more, and what is to become of each.
import pMap from "p-map";
import type { Discovery, ServedResource } from "../../adapters/kube/discovery.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import { identityOf, isDeleted, uidOf } from "../../core/identity.ts";
import { keepMarkOf } from "../../core/keep-marks.ts";
import { coversAddress, type LetGo } from "../../core/lifecycle.ts";
import type { ValueMap } from "../../core/value.ts";
import { sparingOwners } from "./dependents.ts";
import { unlessHolding } from "./holders.ts";
import { isFirstFormat, membershipOf, PART_OF, type Inventory } from "./inventory.ts";
import { sourceAddressOf } from "./marks.ts";
import { spared, type Step } from "./model.ts";
import { CRD_KIND, groupKind, groupKindOf, keyOf, NAMESPACE_KIND } from "./order.ts";
import { ownAccess } from "./own-access.ts";
import type { ApplySession } from "./session.ts";
import { mayBeShared, unlessShared } from "./sharing.ts";

export interface LeftoverSurvey {
  readonly session: ApplySession;
  readonly inventory: Inventory;
  readonly discovery: Discovery;
  readonly wanted: readonly Step[];
  readonly letGo: readonly LetGo[];
}

/** Each is `pruned` until it is judged. */
export async function findLeftovers({
  session,
  inventory,
  discovery,
  wanted,
}: LeftoverSurvey): Promise<Step[]> {
  const places = inventory.ledger.kinds.flatMap((kind) => {
    const resource = resourceFor(kind, discovery);
    if (!resource) return [];
    const namespaces = resource.isNamespaced
      ? [inventory.namespace, ...inventory.ledger.namespaces]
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
    .filter((step) => !keys.has(keyOf(step)) && !uids.has(uidOf(step.object)));
}

/** Undefined for a kind that is not served. */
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

/** The source's word that a leftover is not to be deleted. */
export function letGoOf({ object }: Step, { letGo, inventory }: LeftoverSurvey): LetGo | undefined {
  const address = sourceAddressOf(object);
  if (address !== undefined) return letGo.find((each) => coversAddress(each, address));
  // Members from before addresses were recorded may have come from anywhere.
  const mayBe = ({ kind }: LetGo): boolean => (kind ?? object.kind) === object.kind;
  return isFirstFormat(inventory) ? letGo.find(mayBe) : undefined;
}

/** Makes each leftover `pruned`, `spared`, or `changed` where only our fields are withdrawn. */
export async function judgeLeftovers(found: readonly Step[], survey: LeftoverSurvey): Promise<Step[]> {
  const { session, wanted } = survey;
  const { client, options } = session;
  const limit = { concurrency: options.concurrency };
  const unmarked = found.map((step) => spared(step, whySpared(step, survey)));
  const needed = await ownAccess(
    session,
    unmarked.filter(({ action }) => action === "pruned"),
    wanted.filter(({ action }) => action !== "failed"),
  );
  const judged = await pMap(
    unmarked,
    async (step) => {
      if (needed.has(step))
        return spared(step, "this run's own access depends on it; another credential can prune it");
      const live = step.action === "pruned" && mayBeShared(step.object) && (await client.get(step.address));
      return live ? unlessShared(client, step, live) : step;
    },
    limit,
  );
  return [...(await sparingHolders(judged, survey))];
}

/** Sparing an owner may keep its Namespace, and sparing a Namespace its owner. */
async function sparingHolders(leftovers: readonly Step[], survey: LeftoverSurvey): Promise<readonly Step[]> {
  const { session, discovery, wanted } = survey;
  const unowning = await sparingOwners(leftovers, wanted, survey);
  const all = await pMap(unowning, (step) => unlessHolding(step, unowning, discovery, session), {
    concurrency: 1,
  });
  return all.every((step, index) => step === unowning[index] || step.action === "pruned")
    ? all
    : sparingOwners(all, wanted, survey);
}

function whySpared(step: Step, survey: LeftoverSurvey): string | undefined {
  const { object } = step;
  if (isDeleted(object)) return "it is already being deleted";
  const wasLetGo = survey.inventory.ledger.forgotten.includes(uidOf(object) ?? "");
  return (
    whyKept(object) ??
    letGoOf(step, survey)?.reason ??
    (wasLetGo ? "its source removed it without destroying it" : whyHolderStays(step, survey))
  );
}

export function whyKept(object: ValueMap): string | undefined {
  const mark = keepMarkOf(object);
  return mark && `it is marked to be kept (${mark})`;
}

function whyHolderStays(
  { object, address: { name } }: Step,
  { wanted, inventory, session: { options } }: LeftoverSurvey,
): string | undefined {
  if (groupKindOf(object) === NAMESPACE_KIND) {
    if (name === inventory.namespace) return "it holds the inventory";
    if (wanted.some(({ address }) => address.namespace === name))
      return "the sources still put objects in it";
    return options.pruneNamespaces ? undefined : "--prune-namespaces deletes it, with all that is in it";
  }
  if (groupKindOf(object) !== CRD_KIND) return undefined;
  if (wanted.some((step) => `${step.address.plural}.${identityOf(step.object).group}` === name))
    return "the sources still have objects of its kind";
  return options.pruneCrds ? undefined : "--prune-crds deletes it, with every object of its kind";
}

/** The object that failed may be the successor of one that would be pruned. */
export function unlessFailed(leftovers: readonly Step[], steps: readonly Step[]): Step[] {
  const hasFailure = steps.some(({ action }) => action === "failed");
  return leftovers.map((step) =>
    spared(step, hasFailure ? "nothing is pruned while an object fails" : undefined),
  );
}
