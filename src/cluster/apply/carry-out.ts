// The order of writes is what makes a killed run harmless: the inventory is widened before any member
// is written, and narrowed only after the leftovers are gone.
import { isWrite } from "../../model/results/apply.ts";
import { failingOwners, sparingOwners } from "./dependents.ts";
import { unlessHolding } from "./holders.ts";
import { widened } from "./inventory.ts";
import { unlessFailed } from "./leftovers.ts";
import type { Step } from "./model.ts";
import { groupKindOf, inStages, NAMESPACE_KIND } from "./order.ts";
import { redefinedKinds, type ApplyPlan } from "./plan.ts";
import { prune } from "./prune.ts";
import type { ApplySession } from "./session.ts";
import { awaitServed, write } from "./write.ts";

/** Makes the planned change, and gives what became of each step. */
export async function carryOut(session: ApplySession, plan: ApplyPlan): Promise<Step[]> {
  const { books } = plan;
  // The inventory cannot be written before its own namespace is.
  const isHome = ({ action, object, address }: Step): boolean =>
    action === "created" &&
    groupKindOf(object) === NAMESPACE_KIND &&
    address.name === books?.inventory.namespace;
  const home = await writeInStages(session, plan.steps.filter(isHome));
  // A failure here gives the cluster up: members written outside the recorded scope could be orphaned.
  if (books) await session.withLock((lock) => lock.record(books.opening));
  // What an object owns may have changed since the preview, or by this run's own writes.
  const cluster = { session, discovery: plan.discovery };
  const rest = await failingOwners(
    plan.steps.filter((step) => !isHome(step)),
    cluster,
  );
  const steps = [...home, ...(await writeInStages(session, rest))];
  const unowning = await sparingOwners(unlessFailed(plan.leftovers, steps), steps, cluster);
  const leftovers = await pruneInStages(session, plan, unowning);
  const all = [...steps, ...leftovers];
  if (books && session.options.prune && all.every(({ action }) => action !== "failed")) {
    const members = [...steps, ...leftovers.filter(({ action }) => action === "spared")];
    await session.withLock((lock) => lock.record(widened(books.inventory, books.closing, members)));
  }
  return all;
}

async function pruneInStages(
  session: ApplySession,
  { discovery }: ApplyPlan,
  planned: readonly Step[],
): Promise<Step[]> {
  if (planned.some(({ action }) => isWrite(action))) await session.withLock((lock) => lock.renew());
  let done: Step[] = [];
  for (const stage of inStages(planned).toReversed()) {
    const known = [...done, ...stage];
    const pruned = await session.each(
      stage.filter(({ action }) => isWrite(action)),
      async (step) => {
        // What a Namespace or a CRD holds may have changed since the preview, or have failed to go.
        const judged = await unlessHolding(step, known, discovery, session);
        return judged.action === "spared" ? judged : prune(judged, session);
      },
    );
    done = [...done, ...pruned, ...stage.filter(({ action }) => !isWrite(action))];
  }
  return done;
}

async function writeInStages(session: ApplySession, steps: readonly Step[]): Promise<Step[]> {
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
