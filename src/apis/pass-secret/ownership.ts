// The marks on a managed Secret, and what they allow.
import { identityOf, uidOf } from "../../core/identity.ts";
import { parseJson } from "../../core/json.ts";
import { listAt, mapAt, stringAt, valueAt, withField, type ValueMap } from "../../core/value.ts";
import { readPassSecret, type PassSecret } from "./pass-secret.ts";
import type { Obstacle } from "./values.ts";

/** pass-operator's own, so that either operator can finish what the other began. */
export const FINALIZER = "secrets.premiscale.com/finalizer";
/** The operator watches only the Secrets that have this label. */
export const WATCH_LABEL = "fleetward.dev/managed-by";

export const MARKS = {
  managed: "secrets.premiscale.com/managed",
  lastUpdated: "secrets.premiscale.com/last-updated",
  /** `NAMESPACE/NAME` of the PassSecret. Users set it to offer a Secret for adoption. */
  owner: "fleetward.dev/pass-secret",
  ownerUid: "fleetward.dev/owner-uid",
  /** The Secret's own `NAMESPACE/NAME`. A copy has all of its original's marks, and must not pass for ours. */
  writtenAs: "fleetward.dev/written-as",
  /** The keys, labels and annotations that came from the PassSecret: only those are ever removed. */
  fields: "fleetward.dev/managed-keys",
  /** When the data last changed in a way that workloads are to be restarted for. */
  restartFor: "fleetward.dev/restart-for",
} as const;

/** On a PassSecret, it says that the finalizer is not pass-operator's doing. */
export const FINALIZER_ADDED = "fleetward.dev/finalizer-added";
const LAST_HANDLED = "kopf.zalando.org/last-handled-configuration";

export interface Claimant extends PassSecret {
  readonly uid: string;
  /** Whether it can have been pass-operator's, which served only its own namespace. */
  readonly isHome: boolean;
  /** Whether pass-operator has handled it, and this operator has yet to write a Secret for it. */
  readonly isInherited: boolean;
}

export function claimantOf(object: ValueMap, home: string): Claimant {
  const passSecret = readPassSecret(object);
  const isHome = passSecret.namespace === home;
  const ourTraces = [
    valueAt(object, "status", "secret"),
    valueAt(object, "metadata", "annotations", FINALIZER_ADDED),
  ];
  const isInherited = isHome && hasFinalizer(object) && ourTraces.every((trace) => trace === undefined);
  return { ...passSecret, uid: uidOf(object) ?? "", isHome, isInherited };
}

export function hasFinalizer(object: ValueMap): boolean {
  return listAt(object, "metadata", "finalizers").includes(FINALIZER);
}

export function markOf(secret: ValueMap | undefined, mark: keyof typeof MARKS): string | undefined {
  return stringAt(secret, "metadata", "annotations", MARKS[mark]);
}

/** The uid of the PassSecret that wrote this very Secret. */
export function ownerUidOf(secret: ValueMap): string | undefined {
  const { namespace, name } = identityOf(secret);
  return markOf(secret, "writtenAs") === `${namespace}/${name}` ? markOf(secret, "ownerUid") : undefined;
}

/** `exists` says whether there is a PassSecret of some uid. */
export function standingOf(
  secret: ValueMap,
  claimant: Claimant,
  exists: (uid: string) => boolean,
): "owned" | "adoptable" | "foreign" {
  const ownerUid = ownerUidOf(secret);
  if (ownerUid === claimant.uid) return "owned";
  if (ownerUid !== undefined && exists(ownerUid)) return "foreign";
  const named = markOf(secret, "owner");
  if (named !== undefined) {
    const isCopy = ownerUid === undefined && markOf(secret, "writtenAs") !== undefined;
    return named === `${claimant.namespace}/${claimant.name}` && !isCopy ? "adoptable" : "foreign";
  }
  if (markOf(secret, "managed") === "true") return claimant.isHome ? "adoptable" : "foreign";
  // pass-operator leaves its marks off a Secret without keys.
  const isEmpty = Object.keys(mapAt(secret, "data")).length === 0;
  return isEmpty && claimant.isInherited ? "adoptable" : "foreign";
}

/** Why a Secret is `foreign`, and the way out. */
export function conflictWith(claimant: PassSecret): Obstacle {
  const { namespace, name, secret } = claimant;
  const offer = `${MARKS.owner}=${namespace}/${name}`;
  const message = `Secret ${secret.namespace}/${secret.name} exists and is not this PassSecret's; delete it or, if no other PassSecret has it, annotate it ${offer}`;
  return { reason: "Conflict", message };
}

/** The Secret without an owner. It still names its PassSecret, so a new one of that name takes it back. */
export function released(secret: ValueMap): ValueMap {
  return (["managed", "ownerUid", "writtenAs", "restartFor"] as const).reduce(
    (rest, mark) => withField(rest, ["metadata", "annotations", MARKS[mark]], undefined),
    withField(secret, ["metadata", "labels", WATCH_LABEL], undefined),
  );
}

/** What pass-operator last acted on. It differs from the spec when an edit came after that operator stopped. */
export function lastHandled(object: ValueMap): PassSecret {
  return readPassSecret(parseMark(stringAt(object, "metadata", "annotations", LAST_HANDLED)));
}

/** Anyone who can edit the object can spoil an annotation, and it then says nothing. */
export function parseMark(json: string | undefined): ValueMap {
  return mapAt(parseJson(json ?? "{}"));
}
