import type { Connection } from "../../adapters/kube/connection.ts";
import type { KubeconfigSettings } from "../../apis/rbac/access-model.ts";
import type { AccessIdentity } from "../../apis/rbac/identities.ts";
import { fileSource } from "../../core/text-source.ts";
import { definedFields, listAt, mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { writeYaml } from "../../core/yaml/write.ts";

export const KUBECONFIG_NAME = "kubeconfig.yaml";
/** Beside a user's kubeconfig. */
export const TLS_FILES = { key: "tls/private_key", request: "tls/csr", certificate: "tls/user_crt" } as const;

/** The cluster as issued kubeconfigs describe it. */
export interface ClusterEntry {
  readonly name: string;
  readonly cluster: ValueMap;
}

/** The access file's settings, and the administrator's own connection for what they leave out. */
export function clusterEntry(settings: KubeconfigSettings, connection: Connection): ClusterEntry {
  const server = settings.server ?? connection.server;
  return {
    name: settings.clusterName ?? connection.context,
    // Never the administrator's proxy, which may hold a password, nor their choice to skip verification.
    cluster: definedFields({
      server,
      "certificate-authority-data":
        settings.certificateAuthorityData ?? connection.certificateAuthority?.toString("base64"),
      "tls-server-name":
        server === connection.server ? stringAt(connection.cluster.fields, "tls-server-name") : undefined,
    }),
  };
}

/** The user and the context share a name that no other identity or cluster has, so that files can be merged. */
export function kubeconfigText(identity: AccessIdentity, user: ValueMap, entry: ClusterEntry): string {
  const isUser = identity.kind === "User";
  const name = `${isUser ? identity.id : `${identity.name}_${identity.namespace}`}-${entry.name}`;
  const context = definedFields({
    cluster: entry.name,
    user: name,
    namespace: isUser ? undefined : identity.namespace,
  });
  return writeYaml({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ ...entry }],
    users: [{ name, user }],
    contexts: [{ name, context }],
    "current-context": name,
  });
}

/** Whether a text is a kubeconfig of one user on one cluster, as ours and the Terraform module's are. */
export function isIssuedKubeconfig(text: string): boolean {
  const [config, other] = readObjects(fileSource("", text), "kubectl").objects;
  return (
    !other &&
    ["clusters", "users"].every((field) => listAt(config?.object, field).length === 1) &&
    earlierEntries(text) !== undefined
  );
}

/** What an earlier run wrote. Undefined when there is nothing, or nothing readable. */
export function earlierEntries(text: string | undefined): { server: string; user: ValueMap } | undefined {
  const config = readObjects(fileSource("", text ?? ""), "kubectl").objects[0]?.object;
  const server = stringAt(config, "clusters", 0, "cluster", "server");
  return server === undefined ? undefined : { server, user: mapAt(config, "users", 0, "user") };
}
