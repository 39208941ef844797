import type { Tree } from "../../apis/pass-secret/tree.ts";
import type { Decrypted } from "../gpg/protocol.ts";
import type { Keyring } from "../gpg/keyring.ts";
import type { Clone } from "./clone.ts";
import { historyUpTo, type History } from "./history.ts";
import { StoreError } from "./remote.ts";
import { isSigned } from "./signatures.ts";

export interface Snapshot extends History {
  readonly tree: Tree;
}

export interface Trust {
  /** Set when commits must be signed. The OpenPGP signers are in the keyring. */
  readonly signers: { readonly sshKeys: readonly string[] } | undefined;
  readonly allowsForcePush: boolean;
}

/** The best that can be had: the remote's latest commit or, with a problem, the last one accepted. */
export interface Update {
  readonly snapshot: Snapshot | undefined;
  readonly problem?: StoreError;
}

/** A `pass` store in Git: which commit to believe, and what its entries say. */
export class PassStore {
  /** How many times an entry has been decrypted. */
  decryptions = 0;
  readonly #clone: Clone;
  readonly #keyring: Keyring;
  readonly #trust: Trust;
  /** By blob id, failures included. In memory only. */
  readonly #entries = new Map<string, Promise<Decrypted>>();
  readonly #signed = new Set<string>();
  #snapshot: Snapshot | undefined;

  constructor(clone: Clone, keyring: Keyring, trust: Trust) {
    this.#clone = clone;
    this.#keyring = keyring;
    this.#trust = trust;
  }

  /**
   * `accepted` is the commit that the next one must descend from; undefined the first time.
   * `recorded` gives what an earlier process had read of the history.
   */
  async update(accepted: string | undefined, recorded?: () => History | undefined): Promise<Update> {
    try {
      const head = await this.#clone.fetch();
      await this.#vet(head, accepted);
      return { snapshot: await this.#use(head, recorded) };
    } catch (problem) {
      if (!(problem instanceof StoreError)) throw problem;
      const last = accepted && (await this.#clone.find(accepted));
      return {
        snapshot: last && (await this.#isTrusted(last)) ? await this.#use(last, recorded) : undefined,
        problem,
      };
    }
  }

  async has(commit: string): Promise<boolean> {
    return (await this.#clone.find(commit)) !== undefined;
  }

  decrypt(blob: string): Promise<Decrypted> {
    const known = this.#entries.get(blob);
    if (known) return known;
    this.decryptions++;
    // Copied, since a view would take all that was read with it to the thread.
    const entry = this.#clone.objects
      .read(blob)
      .then((bytes) => this.#keyring.run("decrypt", new Uint8Array(bytes)));
    this.#entries.set(blob, entry);
    // A thread or process that ended says nothing about the entry.
    entry.catch(() => this.#entries.delete(blob));
    return entry;
  }

  async #vet(head: string, accepted: string | undefined): Promise<void> {
    const base = accepted === undefined || accepted === head ? head : await this.#clone.find(accepted);
    const isRewritten = base !== head && (!base || (await this.#clone.between(head, base)).length > 0);
    if (isRewritten && !this.#trust.allowsForcePush) {
      const message = `the branch was force-pushed: its head ${head} does not descend from the last accepted commit`;
      throw new StoreError("HistoryRewritten", message);
    }
    if (!this.#trust.signers) return;
    // Not the head alone: whoever signs on top of a forged commit has not vouched for it.
    const news = base && base !== head ? await this.#clone.between(base, head) : [];
    for (const commit of new Set([head, ...news].toReversed())) {
      if (await this.#isTrusted(commit)) continue;
      throw new StoreError("CommitNotSigned", `commit ${commit} is not signed by an allowed key`);
    }
  }

  async #isTrusted(commit: string): Promise<boolean> {
    const { signers } = this.#trust;
    if (!signers || this.#signed.has(commit)) return true;
    const answer = await isSigned(commit, this.#clone, { ...signers, keyring: this.#keyring });
    // Only a yes is final: a signature from a clock that is ahead becomes valid later.
    if (answer) this.#signed.add(commit);
    return answer;
  }

  async #use(commit: string, recorded?: () => History | undefined): Promise<Snapshot> {
    if (this.#snapshot?.commit === commit) return this.#snapshot;
    const { origins } = await historyUpTo(commit, this.#snapshot ?? recorded?.(), this.#clone);
    const tree = await this.#clone.use(commit);
    const blobs = new Set([...tree.values()].map(({ blob }) => blob));
    for (const blob of this.#entries.keys()) if (!blobs.has(blob)) this.#entries.delete(blob);
    return (this.#snapshot = { commit, tree, origins });
  }
}
