// What a run may conclude from an inventory, and what it leaves recorded there.
import { KubeError } from "../../adapters/kube/errors.ts";
import { identityOf, uidOf } from "../../core/identity.ts";
import { joinedProvenance, shortfall, type Provenance } from "../../core/provenance.ts";
import { counted } from "../../core/words.ts";
import { isWrite } from "../../model/results/apply.ts";
import { isFirstFormat, widened, type Inventory, type Ledger } from "./inventory.ts";
import { findLeftovers, judgeLeftovers, letGoOf, type LeftoverSurvey } from "./leftovers.ts";
import type { ApplyTarget, Step } from "./model.ts";
import { groupKind, groupKindOf } from "./order.ts";
import type { ApplySession } from "./session.ts";

export interface Books {
  readonly inventory: Inventory;
  /** Recorded before any member is written. It covers the earlier members and the new. */
  readonly opening: Ledger;
  /** Recorded after a prune that left nothing failed, once widened by the members that remain. */
  readonly closing: Ledger;
}

/** Refuses a run that would make second copies of the objects that name no namespace. */
export function provenanceFor(
  { client, options }: ApplySession,
  inventory: Inventory,
  target: ApplyTarget,
  steps: readonly Step[],
): Provenance {
  const recorded = inventory.ledger.provenance;
  const namespace = steps.some(usesDefault) ? client.connection.namespace : undefined;
  if (namespace && recorded?.namespace && namespace !== recorded.namespace && !options.rebind)
    throw otherDefault(recorded.namespace, namespace);
  return { ...target.provenance(recorded), namespace };
}

function usesDefault({ address, source }: Step): boolean {
  return address.namespace !== undefined && identityOf(source?.object ?? {}).namespace === "";
}

function otherDefault(earlier: string, namespace: string): KubeError {
  return new KubeError(
    `objects that name no namespace went to "${earlier}", and this context would put them in "${namespace}"; ` +
      `set the context's namespace to "${earlier}", or add --rebind to move them`,
  );
}

export async function openBooks(
  survey: LeftoverSurvey,
  run: Provenance,
): Promise<{ books: Books; leftovers: Step[] }> {
  const { inventory, discovery, wanted, letGo } = survey;
  const { prune, rebind } = survey.session.options;
  const { ledger } = inventory;
  const found = prune || letGo.some(({ isForGood }) => isForGood) ? await findLeftovers(survey) : [];
  const leftovers = prune ? await judgeLeftovers(found, survey) : [];
  const recorded = rebind ? undefined : ledger.provenance;
  const unseen = recorded && shortfall(recorded, run);
  refuseBlindPrune(unseen, leftovers);
  if (isFirstFormat(inventory) && !rebind) refuseMove(wanted, leftovers);

  const uids = (steps: readonly Step[]): string[] => steps.flatMap(({ object }) => uidOf(object) ?? []);
  const back = new Set(wanted.map(({ live }) => uidOf(live)));
  const forgotten = [
    ...new Set([...ledger.forgotten, ...uids(found.filter((step) => letGoOf(step, survey)?.isForGood))]),
  ].filter((uid) => !back.has(uid));
  const provenance = recorded ? joinedProvenance(recorded, run) : run;
  // An object that failed its preview is not written, and its kind or namespace may be no valid name.
  const sound = wanted.filter(({ action }) => action !== "failed");
  const opening = widened(inventory, { ...ledger, provenance, forgotten }, sound);
  // A kind that is not served may be again, with its objects still there.
  const unserved = ledger.kinds.filter(
    (kind) => !discovery.resources.some((each) => groupKind(each) === kind),
  );
  const left = new Set(uids(found));
  const closing = {
    kinds: unserved,
    namespaces: unserved.length > 0 ? ledger.namespaces : [],
    provenance: unseen && found.length > 0 ? provenance : run,
    forgotten: forgotten.filter((uid) => unserved.length > 0 || left.has(uid)),
  };
  return { books: { inventory, opening, closing }, leftovers };
}

/** A run that sees every member, or leaves the rest alone, can do no harm wherever it reads from. */
function refuseBlindPrune(unseen: string | undefined, leftovers: readonly Step[]): void {
  const doomed = leftovers.filter(({ action }) => isWrite(action));
  if (unseen === undefined || doomed.length === 0) return;
  throw new KubeError(
    `the inventory was applied ${unseen}, so --prune will not remove the ${counted(doomed.length, "object")} ` +
      "that this run does not see; run as before, or add --rebind if the change is meant",
  );
}

/** With no default on record, another one shows in objects that leave one namespace for the context's. */
function refuseMove(wanted: readonly Step[], leftovers: readonly Step[]): void {
  const nameOf = ({ object, address }: Step): string => `${groupKindOf(object)}/${address.name}`;
  const doomed = new Map(leftovers.map((step) => [nameOf(step), step.address.namespace]));
  for (const step of wanted.filter((each) => each.action === "created" && usesDefault(each))) {
    const earlier = doomed.get(nameOf(step));
    if (earlier) throw otherDefault(earlier, step.address.namespace ?? "");
  }
}
