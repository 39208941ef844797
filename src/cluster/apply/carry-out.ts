// The order of writes is what makes a killed run harmless: the inventory is widened before any member
// is written, and narrowed only after the leftovers are gone.
import { KubeError } from "../../adapters/kube/errors.ts";
import { isWrite } from "../../model/results/apply.ts";
import { recordScope, scopeOf, type Inventory } from "./inventory.ts";
import type { Step } from "./model.ts";
import { groupKindOf, inStages, NAMESPACE } from "./order.ts";
import { redefinedKinds, unlessFailed, type Plan } from "./plan.ts";
import { prune } from "./prune.ts";
import type { Session } from "./session.ts";
import { awaitServed, write } from "./write.ts";

/** Makes the planned change, and gives what became of each step. */
export async function carryOut(session: Session, plan: Plan): Promise<Step[]> {
  // The inventory cannot be written before its own namespace is.
  const isHome = ({ action, object, address }: Step): boolean =>
    action === "created" && groupKindOf(object) === NAMESPACE && address.name === plan.inventory?.namespace;
  const home = await writeInStages(session, plan.steps.filter(isHome));
  const inventory = await record(session, plan.inventory, plan.steps, true);
  const steps = [
    ...home,
    ...(await writeInStages(
      session,
      plan.steps.filter((step) => !isHome(step)),
    )),
  ];

  const leftovers: Step[] = [];
  for (const stage of inStages(unlessFailed(plan.leftovers, steps)).toReversed()) {
    const doomed = stage.filter(({ action }) => action === "pruned");
    leftovers.push(...(await session.each(doomed, (step) => prune(step, session))));
    leftovers.push(...stage.filter(({ action }) => action !== "pruned"));
  }
  const all = [...steps, ...leftovers];
  if (session.options.prune && all.every(({ action }) => action !== "failed"))
    await record(
      session,
      inventory,
      all.filter(({ action }) => action !== "pruned"),
      false,
    );
  return all;
}

/** A failure here gives the cluster up: members written outside the recorded scope could be orphaned. */
async function record(
  session: Session,
  inventory: Inventory | undefined,
  members: readonly Step[],
  keepsScope: boolean,
): Promise<Inventory | undefined> {
  if (!inventory) return undefined;
  // An object that failed its preview is not written, and its kind or namespace may be no valid name.
  const sound = members.filter(({ action }) => action !== "failed");
  try {
    return await recordScope(
      session.client,
      inventory,
      scopeOf(inventory, sound, keepsScope ? inventory.scope : undefined),
    );
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    session.lost ??= `the inventory could not be written: ${error.message}`;
    return undefined;
  }
}

async function writeInStages(session: Session, steps: readonly Step[]): Promise<Step[]> {
  const redefined = redefinedKinds(steps);
  const stages: Step[][] = [];
  for (const stage of inStages(steps)) {
    const written = await session.each(
      stage.filter(({ action }) => isWrite(action)),
      async (step) => {
        const done = await write(step, session, redefined.has(groupKindOf(step.object)));
        await awaitServed(done, session);
        return done;
      },
    );
    let next = 0;
    stages.push(stage.map((step) => (isWrite(step.action) ? (written[next++] ?? step) : step)));
  }
  return stages.flat();
}
