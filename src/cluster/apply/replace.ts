// What `--replace` does, and what it must not delete.
import { ApiError } from "../../adapters/kube/errors.ts";
import { mapAt, valueAt } from "../../core/value.ts";
import { lastingKeepMark } from "./marks.ts";
import { failed, type Step } from "./model.ts";
import { CRD_KIND, groupKindOf, NAMESPACE_KIND } from "./order.ts";
import { ownAccess } from "./own-access.ts";
import { othersEntries } from "./ownership.ts";
import type { ApplySession } from "./session.ts";

const HOLDERS = [NAMESPACE_KIND, CRD_KIND, "PersistentVolumeClaim", "PersistentVolume"];

/** Why `--replace` leaves an object alone, and the way on. */
export function whyNotReplaced(step: Step): string | undefined {
  if (HOLDERS.includes(groupKindOf(step.object)))
    return "deleting it would delete all that it holds, so --replace does not; restore the field, or delete it yourself";
  const mark = lastingKeepMark(step);
  if (mark)
    return `it is marked to be kept (${mark}), so --replace does not delete it; restore the field, or lift the mark`;
  return losesKeys(step)
    ? "others keep keys in it, so --replace does not delete it; add those to the source, or delete it yourself"
    : undefined;
}

function losesKeys({ object, live = {} }: Step): boolean {
  if (!["ConfigMap", "Secret"].includes(groupKindOf(object))) return false;
  return ["data", "binaryData"].some((field) =>
    Object.keys(mapAt(live, field)).some(
      (key) =>
        valueAt(object, field, key) === undefined &&
        othersEntries(live).some((entry) => valueAt(entry, "fieldsV1", `f:${field}`, `f:${key}`)),
    ),
  );
}

/** Nothing is deleted for an object that would then be refused. The name is checked last of all. */
export async function trySuccessor({ address, object }: Step, { client }: ApplySession): Promise<void> {
  const { apiVersion, plural, namespace } = address;
  await client.create({ apiVersion, plural, namespace }, object, { dryRun: true }).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.reason !== "AlreadyExists") throw error;
  });
}

/** Fails the replacements that would lock the run out between the deletion and the creation. */
export async function unlessOwnAccess(session: ApplySession, steps: readonly Step[]): Promise<Step[]> {
  const replaced = steps.filter(({ action }) => action === "replaced");
  // A new binding is written in the same stage, so it may not be there in time.
  const isThere = ({ action, object }: Step): boolean =>
    action === "changed" || action === "unchanged" || (action === "created" && !object.roleRef);
  const needed = await ownAccess(session, replaced, steps.filter(isThere));
  const problem = {
    rule: "apply/immutable-field",
    message: "it must be deleted to change, but this run's own access depends on it",
    hint: "give the new object another name, or replace it with another credential",
  };
  return steps.map((step) => (needed.has(step) ? failed({ ...step, notes: [] }, problem) : step));
}
