// The last accepted commit is kept in the cluster, with the origins of the data up to there. A new pod has an
// empty clone: it could tell neither a force-push, nor which of two branches it had seen first.
import { gunzipSync, gzipSync } from "node:zlib";
import type { KubeClient } from "../../../adapters/kube/client.ts";
import type { History } from "../../../adapters/pass-store/history.ts";
import type { Remote } from "../../../adapters/pass-store/remote.ts";
import { LIMITS } from "../../../core/limits.ts";
import { oncePer } from "../../../core/memo.ts";
import { definedFields, stringAt } from "../../../core/value.ts";
import * as z from "zod/mini";

const NAME = "fleetward-pass-secret";
const ORIGINS = "origins.json.gz";
/** A ConfigMap holds as much as a Secret. The rest is for its other keys. */
const MOST_BYTES = LIMITS.secretBytes - 16_384;

const STORED = z.object({
  version: z.literal(1),
  commit: z.string(),
  origins: z.array(z.tuple([z.string(), z.array(z.string())])),
});

interface AcceptedCommit {
  /** Undefined the first time, and after a change of remote or branch. */
  readonly commit: string | undefined;
  readonly history: () => History | undefined;
  /** Writes only news. Fails if someone has changed the record since it was read. */
  replace(history: History): Promise<void>;
}

export async function readAcceptedCommit(
  kube: KubeClient,
  namespace: string,
  { url, branch }: Remote,
): Promise<AcceptedCommit> {
  const address = { apiVersion: "v1", plural: "configmaps", namespace };
  const record = await kube.get({ ...address, name: NAME });
  const isCurrent = stringAt(record, "data", "url") === url && stringAt(record, "data", "branch") === branch;
  const commit = isCurrent ? stringAt(record, "data", "commit")?.trim() : undefined;
  const stored = isCurrent ? stringAt(record, "binaryData", ORIGINS) : undefined;
  return {
    commit,
    history: () => (stored === undefined ? undefined : unpack(stored)),
    async replace(history) {
      // Origins that do not fit are read from the commits again, from where the stored ones end.
      const origins = pack(history) ?? stored;
      if (history.commit === commit && origins === stored) return;
      const content = {
        data: { version: "1", url, branch, commit: history.commit },
        binaryData: definedFields({ [ORIGINS]: origins }),
      };
      if (record) await kube.update({ ...address, name: NAME }, { ...record, ...content });
      else
        await kube.create(address, {
          apiVersion: "v1",
          kind: "ConfigMap",
          metadata: { name: NAME },
          ...content,
        });
    },
  };
}

/** Each fetch asks again, nearly always about the same history. */
const pack = oncePer(({ commit, origins }: History): string | undefined => {
  const bytes = gzipSync(JSON.stringify({ version: 1, commit, origins: [...origins] }));
  return bytes.length <= MOST_BYTES ? bytes.toString("base64") : undefined;
});

function unpack(stored: string): History {
  try {
    const { commit, origins } = STORED.parse(
      JSON.parse(gunzipSync(Buffer.from(stored, "base64")).toString()),
    );
    return { commit, origins: new Map(origins) };
  } catch (cause) {
    const message = `${ORIGINS} in ConfigMap ${NAME} is damaged, or from a newer release; remove that key to have it made again`;
    throw new Error(message, { cause });
  }
}
