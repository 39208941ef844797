import { discoverApis, type Discovery } from "../../adapters/kube/discovery.ts";
import { hasStatus, KubeError } from "../../adapters/kube/errors.ts";
import { sameValue, stringAt } from "../../core/value.ts";
import { isWrite } from "../../model/results/apply.ts";
import { openBooks, provenanceFor, type Books } from "./bookkeeping.ts";
import { compare } from "./compare.ts";
import { failingOwners } from "./dependents.ts";
import { annotate, annotationsOf, cannotWriteInventory, type Inventory } from "./inventory.ts";
import { unlessFailed } from "./leftovers.ts";
import type { ApplyTarget, Step } from "./model.ts";
import { CRD_KIND, groupKind, groupKindOf, inStages, keyOf, NAMESPACE_KIND } from "./order.ts";
import { prepareSteps } from "./prepare.ts";
import { unlessOwnAccess } from "./replace.ts";
import type { ApplySession } from "./session.ts";

/** What a run would do to one cluster. */
export interface ApplyPlan {
  readonly discovery: Discovery;
  readonly steps: readonly Step[];
  readonly leftovers: readonly Step[];
  /** Undefined without an inventory. */
  readonly books?: Books;
}

/** Works out the change. Apart from locking the inventory, it only reads and makes dry runs. */
export async function planCluster(session: ApplySession, target: ApplyTarget): Promise<ApplyPlan> {
  const { client, options } = session;
  if (options.prune && target.objects.length === 0)
    throw new KubeError("the sources send this cluster nothing, so --prune would empty its inventory");
  const inventory = await session.openInventory();
  const discovery = await discoverApis(client);
  const prepared = prepareSteps(target.objects, discovery, client.connection.namespace);
  if (!inventory)
    return { discovery, steps: await compareAll(session, prepared, { discovery }), leftovers: [] };

  if (prepared.some((step) => keyOf(step) === `ConfigMap\n${inventory.namespace}\n${inventory.name}`))
    throw new KubeError("the sources hold a ConfigMap with the inventory's name; give --inventory another");
  const provenance = provenanceFor(session, inventory, target, prepared);
  const steps = await compareAll(session, prepared, { discovery, inventory });
  const survey = { session, inventory, discovery, wanted: steps, letGo: target.letGo };
  const { books, leftovers } = await openBooks(survey, provenance);
  if (!newNamespaces(steps).has(inventory.namespace)) await tryInventory(session, books);
  return { discovery, steps, leftovers: unlessFailed(leftovers, steps), books };
}

async function compareAll(
  session: ApplySession,
  prepared: readonly Step[],
  cluster: { readonly discovery: Discovery; readonly inventory?: Inventory },
): Promise<Step[]> {
  const [first = [], ...later] = inStages(prepared);
  const now = { ...cluster, session, newNamespaces: new Set<string>(), redefinedKinds: new Set<string>() };
  const foundations = await session.each(first, (step) => compare(step, now));
  const then = {
    ...now,
    newNamespaces: newNamespaces(foundations),
    redefinedKinds: redefinedKinds(foundations),
  };
  const steps = [...foundations, ...(await session.each(later.flat(), (step) => compare(step, then)))];
  if (session.lost !== undefined) throw new KubeError(session.lost);
  return [...(await failingOwners(await unlessOwnAccess(session, steps), now))];
}

function newNamespaces(steps: readonly Step[]): Set<string> {
  const created = steps.filter(
    ({ action, object }) => action === "created" && groupKindOf(object) === NAMESPACE_KIND,
  );
  return new Set(created.map(({ address }) => address.name));
}

/** Nothing is applied unless the inventory can be written, so a preview must know. */
async function tryInventory({ client, options }: ApplySession, { inventory, opening }: Books): Promise<void> {
  // Taking the lock has shown as much.
  if (!options.dryRun && inventory.uid !== undefined) return;
  const annotations = annotationsOf(opening);
  // Those who may only read can still ask whether the cluster is up to date.
  const { kinds, namespaces } = inventory.ledger;
  if (sameValue([kinds, namespaces], [opening.kinds, opening.namespaces])) return;
  await annotate(client, inventory, annotations, true).catch((error: unknown) =>
    hasStatus(error, 409) ? undefined : cannotWriteInventory(error),
  );
}

/** The kinds whose CRD is among the writes. */
export function redefinedKinds(steps: readonly Step[]): Set<string> {
  const written = steps.filter(({ action, object }) => isWrite(action) && groupKindOf(object) === CRD_KIND);
  return new Set(
    written.map(({ object }) =>
      groupKind({
        group: stringAt(object, "spec", "group") ?? "",
        kind: stringAt(object, "spec", "names", "kind") ?? "",
      }),
    ),
  );
}
