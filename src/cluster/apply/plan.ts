import { discover } from "../../adapters/kube/discovery.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import { isWrite } from "../../model/results/apply.ts";
import { stringAt } from "../../core/value.ts";
import { compare } from "./compare.ts";
import { readInventory, recordScope, scopeOf, type Inventory } from "./inventory.ts";
import type { Step, Wanted } from "./model.ts";
import { CRD, groupKind, groupKindOf, inStages, keyOf, NAMESPACE } from "./order.ts";
import { prepareSteps } from "./prepare.ts";
import { findLeftovers, spared } from "./prune.ts";
import type { Session } from "./session.ts";

/** What a run would do to one cluster. */
export interface Plan {
  readonly steps: readonly Step[];
  readonly leftovers: readonly Step[];
  readonly inventory: Inventory | undefined;
}

/** Works out the change, with reads and dry runs only. */
export async function planCluster(session: Session, objects: readonly Wanted[]): Promise<Plan> {
  const { client, options } = session;
  if (options.prune && objects.length === 0)
    throw new KubeError("the sources send this cluster nothing, so --prune would empty its inventory");
  const discovery = await discover(client);
  const inventory = options.inventory && (await readInventory(client, options.inventory));
  const prepared = prepareSteps(objects, discovery, client.connection.namespace);
  if (
    inventory &&
    prepared.some((step) => keyOf(step) === `ConfigMap\n${inventory.namespace}\n${inventory.name}`)
  )
    throw new KubeError("the sources hold a ConfigMap with the inventory's name; give --inventory another");

  const [first = [], ...later] = inStages(prepared);
  const now = {
    session,
    discovery,
    inventory,
    newNamespaces: new Set<string>(),
    redefinedKinds: new Set<string>(),
  };
  const foundations = await session.each(first, (step) => compare(step, now));
  const created = foundations.filter(
    ({ action, object }) => action === "created" && groupKindOf(object) === NAMESPACE,
  );
  const then = {
    ...now,
    newNamespaces: new Set(created.map(({ address }) => address.name)),
    redefinedKinds: redefinedKinds(foundations),
  };
  const steps = [...foundations, ...(await session.each(later.flat(), (step) => compare(step, then)))];
  if (session.lost !== undefined) throw new KubeError(session.lost);
  if (inventory && !then.newNamespaces.has(inventory.namespace))
    await tryInventory(session, inventory, steps);
  const leftovers =
    inventory && options.prune ? await findLeftovers(session, inventory, discovery, steps) : [];
  return { steps, leftovers: unlessFailed(leftovers, steps), inventory };
}

/** Nothing is applied unless the inventory can be written, so a preview must know. */
async function tryInventory(
  { client }: Session,
  inventory: Inventory,
  steps: readonly Step[],
): Promise<void> {
  await recordScope(client, inventory, scopeOf(inventory, steps, inventory.scope), true).catch(
    (error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      throw new KubeError(`the inventory cannot be written: ${error.message}`, { cause: error });
    },
  );
}

/** The kinds whose CRD is among the writes. */
export function redefinedKinds(steps: readonly Step[]): Set<string> {
  const written = steps.filter(({ action, object }) => isWrite(action) && groupKindOf(object) === CRD);
  return new Set(
    written.map(({ object }) =>
      groupKind({
        group: stringAt(object, "spec", "group") ?? "",
        kind: stringAt(object, "spec", "names", "kind") ?? "",
      }),
    ),
  );
}

/** The object that failed may be the successor of one that would be pruned. */
export function unlessFailed(leftovers: readonly Step[], steps: readonly Step[]): Step[] {
  const hasFailure = steps.some(({ action }) => action === "failed");
  return leftovers.map((step) =>
    spared(step, hasFailure ? "nothing is pruned while an object fails" : undefined),
  );
}
