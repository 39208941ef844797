// The last accepted commit is kept in the cluster. A new pod has an empty clone, and could not tell a force-push.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import type { Remote } from "../../../adapters/pass-store/remote.ts";
import { stringAt } from "../../../core/value.ts";

const NAME = "fleetward-pass-secret";

interface AcceptedCommit {
  /** Undefined the first time, and after a change of remote or branch. */
  readonly commit: string | undefined;
  /** Fails if someone has changed the record since it was read. */
  replace(commit: string): Promise<void>;
}

export async function readAcceptedCommit(
  kube: KubeClient,
  namespace: string,
  { url, branch }: Remote,
): Promise<AcceptedCommit> {
  const address = { apiVersion: "v1", plural: "configmaps", namespace };
  const record = await kube.get({ ...address, name: NAME });
  const isCurrent = stringAt(record, "data", "url") === url && stringAt(record, "data", "branch") === branch;
  return {
    commit: isCurrent ? stringAt(record, "data", "commit")?.trim() : undefined,
    async replace(commit) {
      const data = { version: "1", url, branch, commit };
      if (record) await kube.update({ ...address, name: NAME }, { ...record, data });
      else
        await kube.create(address, { apiVersion: "v1", kind: "ConfigMap", metadata: { name: NAME }, data });
    },
  };
}
