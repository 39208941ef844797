import { keyIdOf, type PublicKey } from "./packets.ts";
import type { IdFile, Store, StoreEntry } from "./store.ts";

type Listed = IdFile["ids"][number];

/** Someone who can decrypt an entry. */
export interface EntryReader {
  readonly keyId: string;
  /** A user id, if the store holds the public key. */
  readonly owner: string | undefined;
  /** The line of `.gpg-id` that is known to name this key. */
  readonly listed: Listed | undefined;
}

/** How an entry's ciphertext compares with its `.gpg-id`. */
export interface RecipientComparison {
  readonly readers: readonly EntryReader[];
  /** Readers that `.gpg-id` certainly does not name. */
  readonly extra: readonly EntryReader[];
  /** Ids for which the entry is certainly not encrypted. */
  readonly missing: readonly Listed[];
  /** Ids that may or may not stand for one of the other recipients: that takes their public keys. */
  readonly undecided: readonly Listed[];
  /** How many more recipients (or, below zero, fewer) the entry has than `undecided` can account for. */
  readonly surplus: number;
}

export function compareRecipients({ recipients, idFile }: StoreEntry, { keys }: Store): RecipientComparison {
  const { keyIds = [], hidden = 0 } = recipients ?? {};
  const ids = [...new Map(idFile?.ids.map((listed) => [listed.id.toLowerCase(), listed])).values()];
  const keyOf = (keyId: string): PublicKey | undefined =>
    keys.find(({ fingerprints }) => fingerprints.some((print) => keyIdOf(print) === keyId));
  const names = ({ id }: Listed, keyId: string): boolean => namesId(id, keyId) || namesKey(id, keyOf(keyId));
  const readers = keyIds.map((keyId) => ({
    keyId,
    owner: keyOf(keyId)?.userIds[0],
    listed: ids.find((listed) => names(listed, keyId)),
  }));
  const unmatched = ids.filter((listed) => !keyIds.some((keyId) => names(listed, keyId)));
  const strangers = readers.filter(({ listed }) => !listed);
  // An unknown recipient may be anyone, even a subkey newer than the exported key; and a bare word may be a gpg group.
  const anonymous = hidden + strangers.filter(({ keyId }) => !keyOf(keyId)).length;
  const isGroup = ({ id }: Listed): boolean =>
    !/@/.test(id) && !hexOf(id) && !keys.some((k) => namesKey(id, k));
  const mayBeAny = ids.some(isGroup) && unmatched.some(isGroup);
  const isPinned = ({ id }: Listed): boolean => hidden === 0 && id.endsWith("!");
  const mayBeAmongThem = (listed: Listed): boolean =>
    isGroup(listed) ? keyIds.length + hidden > 0 : anonymous > 0;
  const undecided = unmatched.filter((listed) => mayBeAmongThem(listed) && !isPinned(listed));
  const isExtra = ({ keyId }: EntryReader): boolean => undecided.length === 0 || keyOf(keyId) !== undefined;
  const extra = mayBeAny ? [] : strangers.filter(isExtra);
  const unexplained = hidden + strangers.length - extra.length;
  return {
    readers,
    extra,
    missing: unmatched.filter((listed) => !undecided.includes(listed)),
    undecided,
    surplus: mayBeAny ? 0 : unexplained - undecided.length,
  };
}

/** The digits of an id that is a key id or a fingerprint. gpg allows `0x`, spaces and a closing `!`. */
function hexOf(id: string): string | undefined {
  const digits = id.replace(/^0x|!$| /gi, "").toUpperCase();
  return /^(?:[\dA-F]{8}|[\dA-F]{16}|[\dA-F]{40}|[\dA-F]{64})$/.test(digits) ? digits : undefined;
}

function namesId(id: string, keyId: string): boolean {
  const digits = hexOf(id);
  return digits !== undefined && keyId.endsWith(keyIdOf(digits));
}

/** Matches as gpg does: by any of the key's ids, by `=exact name`, or by part of a user id. */
function namesKey(id: string, key: PublicKey | undefined): boolean {
  if (!key) return false;
  if (hexOf(id)) return key.fingerprints.some((print) => namesId(id, keyIdOf(print)));
  if (id.startsWith("=")) return key.userIds.includes(id.slice(1));
  const wanted = id.replace(/^[*@]/, "").toLowerCase();
  // For a whole address, gpg looks for that mailbox: `an@example.com` is not `ryan@example.com`.
  const isAddress = /^[^\s<>@*]+@[^\s<>@]+$/.test(id);
  return key.userIds
    .map((userId) => userId.toLowerCase())
    .some((userId) =>
      isAddress ? userId === wanted || userId.includes(`<${wanted}>`) : userId.includes(wanted),
    );
}
