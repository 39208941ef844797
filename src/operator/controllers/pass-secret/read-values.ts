import { createHash } from "node:crypto";
import type { PassStore } from "../../../adapters/pass-store/store.ts";
import type { Options } from "../../../apis/pass-secret/options.ts";
import type { TreeFile } from "../../../apis/pass-secret/tree.ts";
import { secretData, type Obstacle } from "../../../apis/pass-secret/values.ts";

export interface Values {
  /** In base64. */
  readonly data: ReadonlyMap<string, string>;
  /** It changes when the data may have. Made from ciphertexts, so it cannot be used to test a guess. */
  readonly revision: string;
}

/** All of a Secret's values, or else none. */
export async function readValues(
  files: ReadonlyMap<string, TreeFile>,
  options: Options,
  store: PassStore,
): Promise<Values | Obstacle[]> {
  const outcomes = await Promise.all(
    [...files].map(async ([key, { blob }]) => ({ key, entry: await store.decrypt(blob) })),
  );
  const entries = new Map<string, Buffer>();
  const obstacles: Obstacle[] = [];
  for (const { key, entry } of outcomes) {
    if ("plaintext" in entry) entries.set(key, Buffer.from(entry.plaintext));
    else obstacles.push({ reason: "DecryptionFailed", message: `the entry for key ${key} ${entry.failure}` });
  }
  const data = obstacles.length > 0 ? obstacles : secretData(entries, options);
  if (Array.isArray(data)) return data;
  const inputs = [
    [...files].map(([key, { blob }]) => [key, blob]),
    [...options.values],
    [...options.templates],
  ];
  return { data, revision: createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16) };
}
