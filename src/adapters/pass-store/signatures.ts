import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Keyring } from "../gpg/keyring.ts";
import type { Clone } from "./clone.ts";

/** A key as in `id_ed25519.pub`, or in git's allowed-signers file after its principal. */
const SSH_KEY = /^(?:[^#\s]\S* +)?((?:ssh|ecdsa|sk)-[\w@.-]+ +AAAA[\w+/]+=*)/gm;
const SIGNATURE = /^gpgsig (.*\n(?: .*\n)*)/gm;

export function sshKeysIn(signers: Buffer): string[] {
  return [...new TextDecoder().decode(signers).matchAll(SSH_KEY)].map(([, key = ""]) => key);
}

/** Whether a commit is signed by one of the keyring's signers, or one of the SSH keys. */
export async function isSigned(
  commit: string,
  clone: Clone,
  { keyring, sshKeys }: { readonly keyring: Keyring; readonly sshKeys: readonly string[] },
): Promise<boolean> {
  const text = (await clone.objects.read(commit)).toString("latin1");
  // Only the header counts: the message can say anything.
  const header = text.slice(0, text.indexOf("\n\n") + 1);
  const found = [...header.matchAll(SIGNATURE)];
  const signature = found[0]?.[1]?.replace(/^ /gm, "");
  if (signature === undefined || found.length > 1) return false;
  if (!signature.startsWith("-----BEGIN SSH SIGNATURE-----")) {
    const payload = header.replace(SIGNATURE, "") + text.slice(header.length);
    return keyring.run("verify", Buffer.from(payload, "latin1"), signature);
  }
  const file = join(clone.git.directory, "allowed-signers");
  writeFileSync(file, sshKeys.map((key) => `* ${key}\n`).join(""));
  const trust = ["-c", `gpg.ssh.allowedSignersFile=${file}`, "-c", "gpg.minTrustLevel=fully"];
  return (await clone.git.attempt([...trust, "verify-commit", commit])).succeeded;
}
