// Who can decrypt each store entry. Nothing is decrypted, and every old ciphertext stays in Git.
import { compareRecipients } from "../../../apis/pass-secret/recipients.ts";
import type { IdFile, Store, StoreEntry } from "../../../apis/pass-secret/store.ts";
import { counted, someOf } from "../../../core/words.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import {
  both,
  on,
  opposite,
  type Both,
  type SideName,
  type SidePosition,
} from "../../../model/diff/sides.ts";
import type { Fleet } from "../../../model/fleet.ts";
import { storesOf } from "../stores.ts";

interface Version {
  readonly entry: StoreEntry;
  /** Each key that can decrypt it, with its owner's name where that is known. */
  readonly keys: ReadonlyMap<string, string>;
  readonly listed: IdFile["ids"];
  /** Its `.gpg-id` is known to name every key that can decrypt it, and no other. */
  readonly isInStep: boolean;
}

const ROTATE = "change the secret itself and insert it anew: the old ciphertext stays in Git";

export function recipientChanges(fleets: Both<Fleet>, changed: ReadonlySet<string>): RawChange[] {
  const stores = both((side) => storesOf(fleets[side]));
  // A lone store is the same one wherever it has moved.
  const isLone = stores.base.length <= 1 && stores.head.length <= 1;
  const versions = both(
    (side) =>
      new Map(
        stores[side].flatMap((store) =>
          [...store.entries.values()].map(
            (entry) => [`${isLone ? "" : store.path}\n${entry.path}`, { entry, store }] as const,
          ),
        ),
      ),
  );
  return [...new Set([...versions.head.keys(), ...versions.base.keys()])].flatMap((key) => {
    const found = both((side) => versions[side].get(key));
    const files = Object.values(found).flatMap((each) => [each?.entry.at.file, each?.entry.idFile?.file]);
    if (found.base && found.head && !files.some((file) => file && changed.has(file))) return [];
    const { base, head } = both((side) => found[side] && versionOf(found[side].entry, found[side].store));
    if (base && head) return edited({ base, head }, changed.has(head.entry.at.file));
    return [head ? added(head) : removed(base as Version)];
  });
}

function versionOf(entry: StoreEntry, store: Store): Version {
  const { readers, missing, undecided } = compareRecipients(entry, store);
  const keys = new Map(
    readers.map(({ keyId, owner, listed }) => [keyId, owner ?? listed?.id ?? `key ${keyId}`]),
  );
  if (entry.recipients?.hasPassphrase) keys.set("passphrase", "whoever knows its passphrase");
  const isInStep =
    !isOpaque(entry) && readers.every(({ listed }) => listed) && missing.length + undecided.length === 0;
  return { entry, keys, listed: entry.idFile?.ids ?? [], isInStep };
}

function about(
  { path }: StoreEntry,
  at: SidePosition,
  parts: Pick<RawChange, "effect" | "severity" | "message" | "hint">,
): RawChange {
  return { area: "secrets", subject: path, at, ...parts, message: `Store entry ${path} ${parts.message}` };
}

function added({ entry, keys }: Version): RawChange {
  const at = on("head", entry.at);
  if (isOpaque(entry)) return opaque(entry);
  return about(entry, at, {
    effect: "gained",
    severity: "low",
    message: `is new, encrypted to ${someOf([...keys.values()])}`,
  });
}

function removed({ entry }: Version): RawChange {
  const hint = "revoke the secret itself: the old ciphertext stays in Git";
  return about(entry, on("base", entry.at), {
    effect: "lost",
    severity: "low",
    message: "is no longer in the store",
    hint,
  });
}

function isOpaque({ recipients }: StoreEntry): boolean {
  return !recipients || recipients.hidden > 0;
}

function opaque(entry: StoreEntry): RawChange {
  const { recipients, flaw = "is no OpenPGP message" } = entry;
  const why = recipients ? `hides ${counted(recipients.hidden, "recipient")}` : flaw;
  const hint = "encrypt it with pass, without --throw-keyids";
  return about(entry, on("head", entry.at), {
    effect: "unknown",
    severity: "high",
    message: `changed, and ${why}`,
    hint,
  });
}

function edited(versions: Both<Version>, isRewritten: boolean): RawChange[] {
  const { entry, isInStep } = versions.head;
  const keys = both((side) =>
    [...versions[side].keys].filter(([id]) => !versions[opposite(side)].keys.has(id)).map(([, name]) => name),
  );
  const ids = both((side) =>
    versions[side].listed.filter(
      ({ id }) =>
        !versions[opposite(side)].listed.some((other) => other.id.toLowerCase() === id.toLowerCase()),
    ),
  );
  const at = (side: SideName): SidePosition =>
    ids[side][0] ? on(side, ids[side][0].at) : on("head", entry.at);
  const changes: RawChange[] = isRewritten && isOpaque(entry) ? [opaque(entry)] : [];
  const say = (side: SideName, parts: Parameters<typeof about>[2]): number =>
    changes.push(about(entry, at(side), parts));
  if (keys.head.length > 0)
    say("head", { effect: "gained", severity: "high", message: `is now encrypted to ${someOf(keys.head)}` });
  else if (ids.head.length > 0 && !isInStep) {
    const message = `is now meant for ${someOf(ids.head.map(({ id }) => id))}, by its .gpg-id, and has no new recipient yet`;
    say("head", {
      effect: "changed",
      severity: "medium",
      message,
      hint: "run `pass init` with the new ids, which re-encrypts",
    });
  }
  if (keys.base.length > 0 && !isOpaque(entry)) {
    say("base", {
      effect: "lost",
      severity: "low",
      message: `is no longer encrypted to ${someOf(keys.base)}`,
    });
    say("base", {
      effect: "retained",
      severity: "high",
      message: `must be rotated: ${someOf(keys.base)} can read its history`,
      hint: ROTATE,
    });
  } else if (ids.base.length > 0 && !isInStep) {
    const message = `can still be decrypted by ${someOf(ids.base.map(({ id }) => id))}: editing .gpg-id re-encrypts nothing`;
    say("base", {
      effect: "retained",
      severity: "high",
      message,
      hint: `run \`pass init\` with the ids that remain; then ${ROTATE}`,
    });
  }
  if (changes.length === 0 && isRewritten)
    say("head", {
      effect: "changed",
      severity: "low",
      message: "has a new ciphertext, for the same recipients",
    });
  return changes;
}
