// All that is decided before anything is decrypted: is the PassSecret valid, allowed, and in the store.
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { isDnsLabel, isDnsSubdomain } from "../../core/names.ts";
import { coversPath } from "./grants.ts";
import type { Options } from "./options.ts";
import { storePathOf, type PassSecret } from "./pass-secret.ts";
import { isSecretKey } from "./secret-types.ts";
import { followLinks, type Tree, type TreeFile } from "./tree.ts";
import { optionFlaws, type Obstacle } from "./values.ts";

export function isSecretName({ namespace, name }: { namespace: string; name: string }): boolean {
  return isDnsSubdomain(name) && isDnsLabel(namespace);
}

export function specFlaws(passSecret: PassSecret, options: Options): Obstacle[] {
  const keys = passSecret.keys.map(({ key }) => key);
  const messages = [
    ...(isSecretName(passSecret.secret)
      ? []
      : ["the Secret's name or namespace is not one that Kubernetes takes"]),
    ...keys.filter((key) => !isSecretKey(key)).map((key) => `"${key}" cannot be a key of a Secret`),
    ...[...optionFlaws(keys, options)].map(([, message]) => message),
  ];
  return messages.map((message) => ({ reason: "InvalidSpec", message }));
}

/** Each key's file, or all that stands in the way. `granted` are the paths that the PassSecret may read. */
export function locateEntries(
  { keys }: PassSecret,
  granted: readonly string[],
  tree: Tree,
): Map<string, TreeFile> | Obstacle[] {
  const files = new Map<string, TreeFile>();
  const obstacles: Obstacle[] = [];
  for (const { key, path } of keys) {
    const found = locate(key, path, granted, tree);
    if ("blob" in found) files.set(key, found);
    else obstacles.push(found);
  }
  return obstacles.length > 0 ? obstacles : files;
}

/** Refuses data that a grant does not cover at each of its origins, or whose origin is unknown. */
export function copiedEntry(key: string, origins: readonly string[], granted: readonly string[]): Obstacle[] {
  const isCovered = origins.length > 0 && origins.every((entry) => coversPath(granted, entry));
  if (isCovered || granted.includes("/")) return [];
  const message = `the entry for key ${key} was copied or moved from a path that no PassSecretGrant covers; encrypt its value anew`;
  return [{ reason: "NotGranted", message }];
}

/** The entry that a path leads to through links. */
export function realEntryOf(path: string, tree: Tree): string | undefined {
  return fileOf(path, tree)?.replace(/\.gpg$/, "");
}

function fileOf(path: string, tree: Tree): string | undefined {
  const entry = path.length > LIMITS.storePathLength ? undefined : storePathOf(path);
  return entry && followLinks(tree, `${entry}.gpg`);
}

// No message quotes a path: people mistake `encryptedData` for the place to paste the value itself.
function locate(key: string, path: string, granted: readonly string[], tree: Tree): TreeFile | Obstacle {
  const [entry, real] = [storePathOf(path), fileOf(path, tree)];
  const outside = {
    reason: "InvalidPath",
    message: `the path of key ${key} names no entry inside the store`,
  };
  // The same words whether or not the entry exists, and whichever end of a link is out of bounds.
  const denied = { reason: "NotGranted", message: `no PassSecretGrant covers the path of key ${key}` };
  if (entry === undefined) return outside;
  if (!coversPath(granted, entry)) return denied;
  if (real === undefined) return outside;
  if (!coversPath(granted, real.replace(/\.gpg$/, ""))) return denied;
  const file = tree.get(real);
  if (!file) return { reason: "EntryMissing", message: `the entry for key ${key} is not in the store` };
  if (file.size <= LIMITS.storeEntryBytes) return file;
  return {
    reason: "TooLarge",
    message: `the entry for key ${key} is over ${inMebibytes(LIMITS.storeEntryBytes)}`,
  };
}
