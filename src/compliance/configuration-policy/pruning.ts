// What `pruneObjectBehavior` would delete: objects that the cluster's copy of a policy lists, and this one does not.
import { identityKey, identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { fingerprint, listAt, mapAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import type { ClusterView } from "../../model/cluster-view.ts";
import { holdsTemplate } from "../../model/placed.ts";
import {
  because,
  describeName,
  NOTHING_WRONG,
  together,
  type ObjectName,
  type Verdict,
} from "../../model/verdict.ts";
import { nameOf, REDACTED } from "./showing.ts";

const BEHAVIOR = ["spec", "pruneObjectBehavior"];

/** Notes for a ConfigurationPolicy with this verdict. One that waits is withdrawn, and so keeps nothing. */
export function pruning(policy: Sourced, verdict: Verdict, namespace: string, view: ClusterView): Verdict {
  const behavior = stringAt(policy.object, ...BEHAVIOR);
  if (!behavior?.startsWith("Delete") || !listsAll(verdict)) return NOTHING_WRONG;
  const [own, at] = [identityOf(policy.object), policy.origin(BEHAVIOR)];
  const answer = view.lookup({ ...own, namespace });
  if (answer.status === "unknown")
    return because("note", at, { message: `what pruning would delete is not known: ${answer.cause}` });
  const kept = new Set(verdict.relatedObjects.map(keyOf));
  // Earlier names may have been made from a Secret's value.
  const isPublic = holdsTemplate(policy.object, /\{\{[^]*Secret|\$ocm_encrypted/)
    ? (word: string): boolean => fingerprint(policy.object).includes(word)
    : undefined;
  const notes = listAt(answer.status === "found" ? answer.objects[0] : undefined, "status", "relatedObjects")
    .map((related) => mapAt(related))
    .filter((related) => !kept.has(keyOf(identityOf(mapAt(related, "object")))))
    .filter((related) => isPruned(related, behavior, view))
    .map((related) => nameOf(mapAt(related, "object"), { isPublic }))
    .map((object) =>
      because("note", at, {
        message: `${describeName(object)} has left the policy, which prunes`,
        object,
        enforcing: "delete",
      }),
    );
  return together(notes);
}

/** An error suppresses pruning, and what is unknown or redacted cannot be told from what has left. */
function listsAll({ reasons, relatedObjects }: Verdict): boolean {
  return (
    reasons.every(({ type }) => type !== "error" && type !== "unknown") &&
    relatedObjects.every((object) => !keyOf(object).includes(REDACTED))
  );
}

function keyOf({ apiVersion, kind, namespace, name }: ObjectName): string {
  return identityKey({ group: identityOf({ apiVersion }).group, kind, namespace, name });
}

function isPruned(related: ValueMap, behavior: string, view: ClusterView): boolean {
  const identity = identityOf(mapAt(related, "object"));
  const needsCreation = behavior === "DeleteIfCreated";
  if (!identity.name || (needsCreation && valueAt(related, "properties", "createdByPolicy") !== true))
    return false;
  const answer = view.lookup(identity);
  if (answer.status !== "found") return answer.status === "unknown";
  return (
    !needsCreation ||
    stringAt(answer.objects[0], "metadata", "uid") === stringAt(related, "properties", "uid")
  );
}
