import { printable } from "../core/terminal-text.ts";
import type { CredentialsResult, Issued } from "../model/results/credentials.ts";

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
