import type { Finding } from "../core/finding.ts";
import { printable } from "../core/terminal-text.ts";

export interface Issued {
  readonly kind: "User" | "ServiceAccount";
  readonly name: string;
  readonly namespace?: string;
  readonly groups?: readonly string[];
  readonly file: string;
  readonly outcome: "issued" | "renewed" | "kept" | "failed";
  /** Null for a token that never expires. */
  readonly expires?: string | null;
  readonly error?: string;
}

export interface GroupAccess {
  readonly group: string;
  /** The roles that the sources bind it to. */
  readonly keeps: readonly string[];
}

/** It names the credentials, and never holds one. */
export interface CredentialsResult {
  readonly findings: readonly Finding[];
  readonly credentials: readonly Issued[];
  readonly groups: readonly GroupAccess[];
}

export function credentialsText({ credentials, groups }: CredentialsResult): string {
  const good = credentials.filter(({ outcome }) => outcome !== "failed");
  const lines = credentials.flatMap(credentialLines);
  if (good.some(({ kind }) => kind === "User")) {
    lines.push(
      "",
      "A certificate cannot be revoked. Until it expires, its holder keeps whatever its groups are granted,",
      "even when the user is removed from every binding.",
      ...groups.map(
        ({ group, keeps }) => `  Group ${group}: ${keeps.join("; ") || "nothing in these sources"}`,
      ),
    );
  }
  if (good.some(({ expires }) => expires === null))
    lines.push("", "A long-lived token works until its Secret is deleted.");
  return lines.map((line) => `${printable(line)}\n`).join("");
}

function credentialLines({ kind, name, namespace, file, outcome, expires, error }: Issued): string[] {
  const who = `${outcome.padEnd(8)} ${kind} ${namespace ? `${namespace}/` : ""}${name}`;
  if (outcome === "failed") return [`${who}: ${error}`];
  return [
    `${who}, ${expires ? `until ${expires.slice(0, 16).replace("T", " ")} UTC` : "with no expiry"}`,
    `         ${file}`,
  ];
}
