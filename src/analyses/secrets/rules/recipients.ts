import {
  compareRecipients,
  type EntryReader,
  type RecipientComparison,
} from "../../../apis/pass-secret/recipients.ts";
import type { IdFile, Store, StoreEntry } from "../../../apis/pass-secret/store.ts";
import type { Position, Sourced } from "../../../core/origin.ts";
import { someOf } from "../../../core/words.ts";
import type { Evidence, Rule } from "../../../model/rule.ts";

/** Entries with one `.gpg-id` and the same recipients. They are judged, and reported, together. */
interface Batch extends RecipientComparison {
  /** The store's path. */
  readonly root: string;
  readonly idFile: IdFile;
  readonly entries: StoreEntry[];
  readonly hidden: number;
  readonly hasPassphrase: boolean;
}

interface Stores {
  readonly entries: readonly StoreEntry[];
  readonly batches: readonly Batch[];
}

export function viewStores(stores: readonly Store[]): Stores {
  const batches = new Map<string, Batch>();
  for (const store of stores) {
    for (const entry of store.entries.values()) {
      const { idFile, recipients } = entry;
      if (!idFile || !recipients) continue;
      const key = JSON.stringify([idFile.file, recipients]);
      const batch = batches.get(key);
      if (batch) batch.entries.push(entry);
      else
        batches.set(key, {
          ...compareRecipients(entry, store),
          ...recipients,
          root: store.path,
          idFile,
          entries: [entry],
        });
    }
  }
  return { entries: stores.flatMap(({ entries }) => [...entries.values()]), batches: [...batches.values()] };
}

const line = (at: Position): Sourced => ({ object: {}, origin: () => at });
const top = ({ file }: IdFile): Sourced => line({ file, line: 1, column: 1 });
const named = ({ entries }: Batch): string => someOf(entries.map(({ path }) => path));
const listed = ({ entries }: Batch): Evidence[] =>
  entries.map(({ at, path }) => ({ source: line(at), message: `entry ${path}` }));
const describeReader = ({ keyId, owner }: EntryReader): string =>
  owner ? `${owner} (${keyId})` : `key ${keyId}`;
const REENCRYPT = "run `pass init` with the ids of .gpg-id to encrypt again";

export const extraRecipient: Rule<Stores> = {
  id: "secrets/extra-recipient",
  severity: "error",
  title: "An entry can be decrypted by someone whom `.gpg-id` does not name",
  explanation:
    "Editing `.gpg-id` encrypts nothing again, so someone removed from it still reads the older entries. This is reported when a recipient's key is known not to be listed, when an entry has more recipients than `.gpg-id` has ids, and when a passphrase opens it.",
  fix: "Run `pass init` with the current ids, then change the values: the old ciphertext stays in Git's history.",
  nist: ["AC-2", "IA-5", "SC-12"],
  *check({ batches }) {
    for (const batch of batches) {
      const { extra, surplus, readers, hasPassphrase } = batch;
      const suspects = readers.filter((reader) => !reader.listed && !extra.includes(reader));
      const among = [...suspects.map(describeReader), ...(batch.hidden > 0 ? ["hidden recipients"] : [])];
      const who = [
        ...extra.map(describeReader),
        ...(surplus > 0 ? [`at least ${surplus} of ${among.join(", ")}`] : []),
        ...(hasPassphrase ? ["anyone with a passphrase"] : []),
      ];
      if (who.length === 0) continue;
      yield {
        source: top(batch.idFile),
        path: [],
        message: `${named(batch)} can be decrypted by ${who.join(" and ")}, whom .gpg-id does not name`,
        hint: `${REENCRYPT}, then change the values`,
        related: listed(batch),
      };
    }
  },
};

export const missingRecipient: Rule<Stores> = {
  id: "secrets/missing-recipient",
  severity: "warning",
  title: "An entry is not encrypted to everyone in `.gpg-id`",
  explanation:
    "Someone added to `.gpg-id` cannot read the older entries. If that is the operator's key, their Secrets are never made.",
  fix: "Run `pass init` with the current ids.",
  nist: ["SC-12"],
  *check({ batches }) {
    for (const batch of batches) {
      const common = { path: [], hint: REENCRYPT, related: listed(batch) };
      for (const { id, at } of batch.missing)
        yield { ...common, source: line(at), message: `${id} cannot decrypt ${named(batch)}` };
      if (batch.surplus >= 0) continue;
      const ids = batch.undecided.map(({ id }) => id).join(", ");
      const message = `at least ${-batch.surplus} of ${ids} cannot decrypt ${named(batch)}, unless they share a key`;
      yield { ...common, source: top(batch.idFile), message };
    }
  },
};

export const unverifiedRecipients: Rule<Stores> = {
  id: "secrets/unverified-recipients",
  severity: "info",
  title: "Whether entries are encrypted to the ids in `.gpg-id` cannot be decided",
  explanation:
    "Ciphertext names encryption subkeys, or nobody when recipients are hidden, while `.gpg-id` holds addresses, primary keys or gpg groups. Only the public keys tie them together; without those, recipients can just be counted. It is a warning when entries under one `.gpg-id` have as many recipients but different ones, since a key was then replaced in only some.",
  fix: "Commit the public keys to the store: `gpg --export --armor ID > .public-keys/ID.asc`.",
  *check({ batches }) {
    const open = batches.filter(({ undecided, surplus }) => undecided.length > 0 && surplus === 0);
    for (const batch of open) {
      const keysOf = ({ readers }: Batch): string => readers.map(({ keyId }) => keyId).join(", ");
      const rival = open.find((other) => other.idFile === batch.idFile && other.hidden === batch.hidden);
      const common = { source: { ...top(batch.idFile), root: batch.root }, path: [] };
      const exportKeys = "commit the public keys: gpg --export --armor ID > .public-keys/ID.asc";
      if (rival && keysOf(rival) !== keysOf(batch)) {
        const message = `${named(batch)} and ${named(rival)} share a .gpg-id but not their recipients: ${keysOf(batch)} against ${keysOf(rival)}`;
        yield { ...common, severity: "warning", message, hint: REENCRYPT, related: listed(batch) };
        continue;
      }
      const ids = someOf(batch.undecided.map(({ id }) => id));
      const [cause, hint] =
        batch.hidden > 0
          ? ["recipients are hidden", "encrypt without --throw-keyids and --hidden-recipient"]
          : ["the store holds no public key that ties them to the recipients' subkeys", exportKeys];
      const message = `cannot tell whether ${ids} can decrypt ${named(batch)}: ${cause}`;
      // Only names are missing. Readers are still counted, and `diff` tells a new one by its key.
      yield { ...common, message, hint, gap: { cause: "encrypted", mayHide: [] } };
    }
  },
};

export const unreadableEntry: Rule<Stores> = {
  id: "secrets/unreadable-entry",
  severity: "error",
  title: "A `.gpg` file in a store is not an encrypted OpenPGP message",
  explanation:
    "It is plain text, only signed, damaged, a Git LFS pointer, or a link that leads out of the store. It cannot be decrypted, and may expose its value.",
  fix: "Insert the entry again with `pass insert`. If it was committed in the clear, change the value.",
  nist: ["SC-28"],
  *check({ entries }) {
    for (const { at, path, recipients, flaw = "is not an encrypted OpenPGP message" } of entries) {
      const hint = "insert it again with `pass insert`; if it was in the clear, change the value";
      if (!recipients) yield { source: line(at), path: [], message: `entry ${path} ${flaw}`, hint };
    }
  },
};
