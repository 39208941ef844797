// The thread behind Keyring. Unlocked keys exist only here.
import { parentPort, workerData } from "node:worker_threads";
import { createMessage, readSignature, verify, type Key } from "openpgp";
import { decrypt } from "./decrypt.ts";
import { parseKeys, unlockKeys } from "./keys.ts";
import type { Jobs, KeyMaterial, WorkerAnswer } from "./protocol.ts";

const { privateKeys, passphrase, signers } = workerData as KeyMaterial;
const loaded = Promise.all([unlockKeys(privateKeys, passphrase), readSigners()]);
// Each job reports the failure.
loaded.catch(() => {});

async function readSigners(): Promise<Key[]> {
  try {
    return signers ? await parseKeys(signers) : [];
  } catch {
    throw new Error("the allowed signers hold an OpenPGP key that cannot be read");
  }
}

async function isSignedBy(keys: Key[], binary: Uint8Array, armoredSignature: string): Promise<boolean> {
  try {
    const [message, signature] = [await createMessage({ binary }), await readSignature({ armoredSignature })];
    await verify({ message, signature, verificationKeys: keys, expectSigned: true, format: "binary" });
    return true;
  } catch {
    return false;
  }
}

const jobs: Jobs = {
  describe: () => loaded.then(([{ names }, keys]) => ({ names, signers: keys.length })),
  decrypt: (ciphertext) => loaded.then(([{ packets }]) => decrypt(ciphertext, packets)),
  verify: (payload, signature) => loaded.then(([, keys]) => isSignedBy(keys, payload, signature)),
};

parentPort?.on(
  "message",
  ({ id, job, args }: { id: number; job: keyof Jobs; args: [Uint8Array, string] }) => {
    const answer = (outcome: Omit<WorkerAnswer, "id">): void => parentPort?.postMessage({ id, ...outcome });
    jobs[job](...args).then(
      (result) => answer({ result }),
      (error: unknown) => answer({ error: (error as Error).message }),
    );
  },
);
