import { createHash } from "node:crypto";
import type { PassStore, Snapshot } from "../../../adapters/pass-store/store.ts";
import { copiedEntry, locateEntries, realEntryOf } from "../../../apis/pass-secret/locate.ts";
import type { Options } from "../../../apis/pass-secret/options.ts";
import { storePathOf, type PassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import { secretData, type Obstacle } from "../../../apis/pass-secret/values.ts";

export interface Values {
  /** In base64. */
  readonly data: ReadonlyMap<string, string>;
  /** It changes when the data may have. Made from ciphertexts, so it cannot be used to test a guess. */
  readonly revision: string;
  /** The entries as written, and where their links lead. */
  readonly entries: readonly string[];
  /** The entries as which their data first appeared. */
  readonly origins: readonly string[];
}

interface Reader {
  readonly claimant: PassSecret;
  readonly options: Options;
}

/** All of a Secret's values, or else none. `granted` are the paths that the PassSecret may read. */
export async function readValues(
  { claimant, options }: Reader,
  granted: readonly string[],
  snapshot: Snapshot,
  store: PassStore,
): Promise<Values | Obstacle[]> {
  const files = locateEntries(claimant, granted, snapshot.tree);
  if (Array.isArray(files)) return files;
  const outcomes = await Promise.all(
    [...files].map(async ([key, { blob }]) => ({ key, entry: await store.decrypt(blob) })),
  );
  const plaintexts = new Map<string, Buffer>();
  const origins: string[] = [];
  const obstacles: Obstacle[] = [];
  for (const { key, entry } of outcomes) {
    if ("failure" in entry) {
      obstacles.push({ reason: "DecryptionFailed", message: `the entry for key ${key} ${entry.failure}` });
      continue;
    }
    // By the data that was really decrypted, whatever else the file holds.
    const firsts = snapshot.origins.get(entry.dataId) ?? [];
    obstacles.push(...copiedEntry(key, firsts, granted));
    origins.push(...firsts);
    plaintexts.set(key, Buffer.from(entry.plaintext));
  }
  const data = obstacles.length > 0 ? obstacles : secretData(plaintexts, options);
  if (Array.isArray(data)) return data;
  const inputs = [
    [...files].map(([key, { blob }]) => [key, blob]),
    [...options.values],
    [...options.templates],
  ];
  const revision = createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16);
  const entries = claimant.keys
    .flatMap(({ path }) => [storePathOf(path), realEntryOf(path, snapshot.tree)])
    .filter((entry) => entry !== undefined);
  return { data, revision, entries, origins };
}
