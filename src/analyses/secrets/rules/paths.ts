import { storePathOf } from "../../../apis/pass-secret/pass-secret.ts";
import { didYouMean } from "../../../core/suggest.ts";
import { isTemplated } from "../../../model/placed.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import { DATA, type SecretClaims } from "./claims.ts";

// No message quotes a path: people mistake `encryptedData` for the place to paste the value itself.

export const invalidPath: Rule<SecretClaims> = {
  id: "secrets/invalid-path",
  severity: "error",
  title: "A PassSecret's path does not name an entry inside the store",
  explanation:
    "A value of `encryptedData` is a path as `pass show` takes it. One that is empty, names a folder or climbs out of the store is an error. One that is absolute, contains `..`, ends in `.gpg` or has spaces around it is a warning.",
  fix: "Write the entry's path from the top of the store, such as `web/database`.",
  nist: ["AC-3"],
  *check({ claims }) {
    for (const { source, keys } of claims) {
      for (const { key, path } of keys) {
        const flaw = isTemplated(source, path) ? undefined : flawOf(path);
        if (flaw)
          yield { ...flaw, source, path: [...DATA, key], message: `the path of key ${key} ${flaw.message}` };
      }
    }
  },
};

function flawOf(path: string): Pick<Violation, "message" | "hint" | "severity"> | undefined {
  const hint = "write the entry's path from the top of the store, such as web/database";
  const climbs = path.split("/").includes("..");
  if (/\n./.test(path))
    return { message: "has several lines", hint: `keep the value in the store, and ${hint}` };
  if (storePathOf(path) === undefined)
    return { message: climbs ? "leaves the store" : "names no entry", hint };
  const warning = (message: string, fix = hint): Pick<Violation, "message" | "hint" | "severity"> => ({
    message,
    hint: fix,
    severity: "warning",
  });
  if (/^(\/|~\/)/.test(path)) return warning("looks absolute, but is read from the top of the store");
  if (climbs) return warning("contains ..");
  if (path.endsWith(".gpg")) return warning("ends in .gpg, which is added again", "remove .gpg");
  return path === path.trim() ? undefined : warning("starts or ends with white space", "remove it");
}

export const missingEntry: Rule<SecretClaims> = {
  id: "secrets/missing-entry",
  severity: "error",
  title: "A PassSecret names an entry that the store does not have",
  explanation:
    "Without the entry, the Secret is not created, or keeps its old value. This is checked only when the sources hold a `pass` store; with several, any of them may hold the entry.",
  fix: "Correct the path, or add the entry with `pass insert` and commit it.",
  *check({ claims, stores }) {
    if (stores.length === 0) return;
    const where = stores.map(({ path }) => path).join(" or ");
    for (const { source, keys } of claims) {
      for (const { key, path } of keys) {
        const entry = storePathOf(path);
        if (!entry || isTemplated(source, path) || stores.some(({ entries }) => entries.has(entry))) continue;
        const known = stores.flatMap(({ entries }) => [...entries.keys()]);
        yield {
          source,
          path: [...DATA, key],
          message: `the entry for key ${key} is not in the pass store (${where})`,
          hint: didYouMean(entry, known, "correct the path, or add the entry with `pass insert`"),
        };
      }
    }
  },
};
