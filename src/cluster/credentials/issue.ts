import { join, resolve } from "node:path";
import { KubeClient } from "../../adapters/kube/client.ts";
import {
  resolveConnection,
  type Connection,
  type ConnectionRequest,
} from "../../adapters/kube/connection.ts";
import type { ClientOptions } from "../../adapters/kube/transport.ts";
import { checkoutOf } from "../../adapters/out-of-git.ts";
import { privateFolder } from "../../adapters/private-files.ts";
import { accessModelsOf, type AccessModel, type KubeconfigSettings } from "../../apis/rbac/access-model.ts";
import { chooseIdentities, type AccessIdentity } from "../../apis/rbac/identities.ts";
import { hasErrors, tidyFindings } from "../../core/finding.ts";
import { fingerprint } from "../../core/value.ts";
import { readSources, type SourceRequest } from "../../engine/sources.ts";
import { combine } from "../../model/rendered.ts";
import type { CredentialsResult, Issued } from "../../model/results/credentials.ts";
import { accountCredential } from "./accounts.ts";
import { planDestination } from "./destination.ts";
import { groupAccess } from "./group-access.ts";
import type { Issuer } from "./issuer.ts";
import {
  clusterEntry,
  earlierEntries,
  KUBECONFIG_NAME,
  kubeconfigText,
  type ClusterEntry,
} from "./kubeconfig-file.ts";
import { ownKubeconfig, unverified } from "./own-kubeconfig.ts";
import pMap from "p-map";

interface IssueRequest {
  readonly sources: SourceRequest;
  readonly cluster: ConnectionRequest & ClientOptions;
  /** None means every declared identity. */
  readonly names: readonly string[];
  readonly out: string | undefined;
  readonly ttlSeconds: number | undefined;
  readonly longLived: boolean;
  readonly renew: boolean;
  /** The text of a user's own certificate request. */
  readonly csr: string | undefined;
  /** Called for each credential that is done. */
  readonly onProgress: (total: number) => void;
}

interface Run {
  readonly request: IssueRequest;
  readonly issuer: Issuer;
  readonly entry: ClusterEntry;
  readonly out: string;
}

/** Issues nothing while the sources have errors. After that, one identity's failure stops no other. */
export async function issueCredentials(request: IssueRequest): Promise<CredentialsResult> {
  const sources = await readSources({ ...request.sources, isSending: true }, false);
  const read = combine(sources.sent.map(({ root }) => root));
  const mistakes = tidyFindings([...sources.findings, ...read.findings]);
  if (hasErrors(mistakes)) return { findings: mistakes, credentials: [], groups: [] };
  const models = accessModelsOf(sources.sent.map(({ root }) => root));
  const { identities, findings } = chooseIdentities(models, request.names);
  if (findings.length > 0) return { findings: [...mistakes, ...findings], credentials: [], groups: [] };
  checkChoice(identities, request);

  const settings = sharedSettings(models);
  const repositories = sources.targets.map(({ repository }) => repository);
  const own = ownConnection(request.cluster, settings, repositories);
  const used = settings.insecure ? unverified(own, request.sources.variables) : own;
  const choice = { ...request.cluster, out: request.out, setting: settings.outputPath, repositories };
  const destination = await planDestination(identities, choice);
  const client = new KubeClient(used, request.cluster);
  const issuer = {
    client,
    timeoutMs: request.cluster.timeoutMs,
    ttlSeconds: request.ttlSeconds,
    renew: request.renew,
  };
  const run = { request, issuer, entry: clusterEntry(settings, own), out: destination.out };
  const issueCounted = (identity: AccessIdentity): Promise<Issued> =>
    issueOne(identity, run).finally(() => request.onProgress(identities.length));
  try {
    // A cluster that is out of reach is one failure, not one for each identity.
    await client.request({ method: "GET", path: "/api" });
    destination.prepare();
    const credentials = await pMap(identities, issueCounted, { concurrency: 4 });
    const groups = credentials.flatMap((issued) =>
      issued.outcome === "failed" ? [] : (issued.groups ?? []),
    );
    return { findings: mistakes, credentials, groups: groupAccess(groups, read.objects) };
  } finally {
    client.close();
  }
}

function checkChoice(identities: readonly AccessIdentity[], { csr }: IssueRequest): void {
  if (identities.length === 0)
    throw new Error("the sources declare no service account, and no user with a certificate");
  if (csr !== undefined && (identities.length > 1 || identities[0]?.kind !== "User")) {
    throw new Error(
      "--csr signs one user's request; name that user, as NAME-GROUP if they have several groups",
    );
  }
}

function sharedSettings(models: readonly AccessModel[]): KubeconfigSettings {
  const stated = models
    .map(({ kubeconfig }) => kubeconfig)
    .filter((settings) => Object.values(settings).some(Boolean));
  if (new Set(stated.map((settings) => fingerprint(Object.values(settings).map(String)))).size > 1) {
    throw new Error("the access files have different k8s_* settings; issue for one cluster at a time");
  }
  return stated[0] ?? {};
}

/** Flags win over the access file. */
function ownConnection(
  request: ConnectionRequest,
  { configPath, configContext }: KubeconfigSettings,
  repositories: readonly string[],
): Connection {
  // A relative path starts at the working directory, whose checkout need not be that of the sources.
  const untrusted = [...repositories, checkoutOf(request.cwd)].filter((top) => top !== undefined);
  const kubeconfig = ownKubeconfig(configPath, request, untrusted);
  return resolveConnection({ ...request, kubeconfig, context: request.context ?? configContext });
}

async function issueOne(identity: AccessIdentity, run: Run): Promise<Issued> {
  const { kind, name } = identity;
  const who =
    kind === "User" ? { kind, name, groups: identity.groups } : { kind, name, namespace: identity.namespace };
  const file = join(run.out, identity.folder, KUBECONFIG_NAME);
  try {
    return { ...who, file, ...(await writeCredential(identity, run)) };
  } catch (error) {
    return { ...who, file, outcome: "failed", error: (error as Error).message };
  }
}

async function writeCredential(
  identity: AccessIdentity,
  { request, issuer, entry, out }: Run,
): Promise<Pick<Issued, "outcome" | "expires">> {
  const folder = privateFolder(resolve(request.cluster.cwd, out, identity.folder));
  const before = earlierEntries(folder.read(KUBECONFIG_NAME));
  if (before && before.server !== entry.cluster.server && !request.renew) {
    throw new Error(
      `its kubeconfig is for ${before.server}; choose another folder with --out, or replace it with --renew`,
    );
  }
  const earlier = before?.user;
  const credential =
    identity.kind === "User"
      ? await (
          await import("./users.ts")
        ).userCredential(identity, { folder, earlier, request: request.csr }, issuer)
      : await accountCredential(identity, { earlier, longLived: request.longLived }, issuer);
  // The kubeconfig is whole in itself and goes last, so that it is always either the old or the new.
  folder.write([...credential.files, [KUBECONFIG_NAME, kubeconfigText(identity, credential.user, entry)]]);
  const outcome = credential.isNew ? (before ? "renewed" : "issued") : "kept";
  return { outcome, expires: credential.until?.toISOString() ?? null };
}
