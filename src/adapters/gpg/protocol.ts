// What passes between Keyring and its thread.

/** One of our own phrases, to follow "the entry": the library's may quote what it read. */
export interface GpgFailure {
  readonly failure: string;
}

/** `dataId` names the encrypted data that the plaintext came from. */
export type Decrypted = { readonly plaintext: Uint8Array; readonly dataId: string } | GpgFailure;

export interface KeyMaterial {
  readonly privateKeys: Uint8Array;
  readonly passphrase: string;
  /** The public keys whose signatures count. */
  readonly signers: Uint8Array | undefined;
}

export interface Jobs {
  describe(): Promise<{ names: readonly string[]; signers: number }>;
  decrypt(ciphertext: Uint8Array): Promise<Decrypted>;
  verify(payload: Uint8Array, signature: string): Promise<boolean>;
}

export interface WorkerAnswer {
  readonly id: number;
  readonly result?: unknown;
  readonly error?: string;
}
