// Reads a live cluster. The only requests that are not reads are updates with `dryRun=All`.
import pMap from "p-map";
import { groupBy } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import { isDnsLabel } from "../../core/names.ts";
import { fingerprint, type ValueMap } from "../../core/value.ts";
import { CRD_TYPE } from "../../core/well-known.ts";
import type { Answer, DryRun, KindScope, Query } from "../../model/cluster-view.ts";
import { connect, type KubeClient } from "../kube/client.ts";
import type { ConnectionRequest } from "../kube/connection.ts";
import { discoverApis, type Discovery } from "../kube/discovery.ts";
import { ApiError, hasStatus, KubeError } from "../kube/errors.ts";
import type { Collection } from "../kube/paths.ts";
import type { ClientOptions } from "../kube/transport.ts";
import { tryUpdate } from "./dry-run.ts";
import {
  describeQuery,
  lookUp,
  OFFLINE,
  queryKey,
  Shelf,
  unreachable,
  widening,
  type Reader,
} from "./reader.ts";

const IN_FLIGHT = { concurrency: 8 };
/** Past this many namespaces of one kind, one list of them all is cheaper. */
const MANY_NAMESPACES = 16;
/** For one object, over all the policies that compare it. */
const MOST_CONFLICTS = 20;

export async function openLive(request: ConnectionRequest & ClientOptions): Promise<Reader> {
  let client: KubeClient | undefined;
  try {
    client = connect(request);
    return new LiveCluster(client, await discoverApis(client));
  } catch (error) {
    client?.close();
    if (error instanceof KubeError) return unreachable(error.message);
    throw error;
  }
}

class LiveCluster implements Reader {
  readonly findings = [];
  readonly isSealedFrom = OFFLINE.isSealedFrom;
  readonly #client: KubeClient;
  readonly #scopes: ReadonlyMap<string, KindScope>;
  readonly #unavailable: readonly string[];
  readonly #shelf = new Shelf();
  /** Every read that was made: true, or why it failed. */
  readonly #reads = new Map<string, true | string>();
  readonly #namespacesListed = new Map<string, number>();
  readonly #dryRuns = new Map<string, DryRun | undefined>();
  readonly #conflicts = new Map<string, number>();
  #wantedReads = new Map<string, Query>();
  #wantedUpdates = new Map<string, readonly [ValueMap, ValueMap]>();
  #putOff = 0;
  /** Many clusters may ask one hub at once, so fetches take turns. */
  #fetching = Promise.resolve();

  constructor(client: KubeClient, { resources, unavailable }: Discovery) {
    this.#client = client;
    this.#unavailable = unavailable;
    this.#scopes = new Map(
      resources.map(({ apiVersion, kind, plural, isNamespaced }) => [
        `${apiVersion} ${kind}`,
        { status: isNamespaced ? "namespaced" : "cluster", plural },
      ]),
    );
  }

  readonly live = {
    putOff: (): number => this.#putOff,
    fetch: (): Promise<void> => (this.#fetching = this.#fetching.then(() => this.#fetch())),
    close: (): void => this.#client.close(),
  };

  scopeOf(apiVersion: string, kind: string): KindScope {
    if (this.#unavailable.includes(apiVersion))
      return { status: "unknown", cause: `the server of ${apiVersion} is down` };
    return this.#scopes.get(`${apiVersion} ${kind}`) ?? { status: "not-served" };
  }

  readonly lookup = (query: Query): Answer =>
    lookUp(query, this.scopeOf(query.apiVersion, query.kind), (scoped) => this.#answer(scoped));

  dryRun(live: ValueMap, merged: ValueMap): DryRun | undefined {
    const key = fingerprint(merged);
    if (this.#dryRuns.has(key)) return this.#dryRuns.get(key);
    this.#wantedUpdates.set(key, [live, merged]);
    this.#putOff++;
    return undefined;
  }

  #isRead(query: Query): boolean {
    return widening(query).some((key) => this.#reads.get(key) === true);
  }

  #answer(query: Query): Answer {
    if (this.#isRead(query) || cannotExist(query)) return this.#shelf.answer(query);
    const failure = this.#reads.get(queryKey(query));
    if (typeof failure === "string") return { status: "unknown", cause: failure };
    const list = { ...query, name: "" };
    // Credentials may allow one object by name and no list. CRDs are too large to list for the sake of one.
    const next = this.#reads.has(queryKey(list)) || query.kind === CRD_TYPE.kind ? query : list;
    this.#wantedReads.set(queryKey(next), next);
    this.#putOff++;
    return { status: "unknown", cause: "too many lookups depend on one another" };
  }

  async #fetch(): Promise<void> {
    const [reads, updates] = [[...this.#wantedReads.values()], this.#wantedUpdates];
    [this.#wantedReads, this.#wantedUpdates] = [new Map(), new Map()];
    await pMap(this.#wholeKinds(reads), (query) => this.#read(query), IN_FLIGHT);
    await pMap(reads, (query) => this.#read(query), IN_FLIGHT);
    await pMap(updates, ([key, objects]) => this.#update(key, ...objects), IN_FLIGHT);
  }

  #wholeKinds(reads: readonly Query[]): Query[] {
    const lists = groupBy(
      reads.filter(({ name }) => !name),
      ({ apiVersion, kind }) => `${apiVersion} ${kind}`,
    );
    return [...lists].flatMap(([kind, queries]) => {
      const count = (this.#namespacesListed.get(kind) ?? 0) + queries.length;
      this.#namespacesListed.set(kind, count);
      return count > MANY_NAMESPACES || queries.some(({ namespace }) => !namespace)
        ? { ...queries[0], namespace: "" }
        : [];
    });
  }

  #collectionOf({ apiVersion, kind, namespace }: Query): Collection {
    const scope = this.scopeOf(apiVersion, kind);
    return { apiVersion, namespace, plural: "plural" in scope ? scope.plural : "" };
  }

  async #read(query: Query): Promise<void> {
    if (this.#reads.has(queryKey(query)) || this.#isRead(query)) return;
    const { name } = query;
    const collection = this.#collectionOf(query);
    try {
      const items = name
        ? [await this.#client.get({ ...collection, name })]
        : (await this.#client.list(collection)).items;
      for (const item of items) if (item) this.#shelf.put(item);
      this.#reads.set(queryKey(query), true);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      this.#reads.set(queryKey(query), `${describeQuery(query)} ${failureOf(error)}`);
    }
  }

  async #update(key: string, live: ValueMap, merged: ValueMap): Promise<void> {
    if (this.#dryRuns.has(key)) return;
    const identity = identityOf(live);
    const address = { ...this.#collectionOf(identity), name: identity.name };
    const outcome = await tryUpdate(this.#client, address, live, merged);
    const conflicts = this.#conflicts.get(queryKey(identity)) ?? 0;
    if (outcome?.status !== "stale") this.#dryRuns.set(key, outcome);
    else if (conflicts >= MOST_CONFLICTS) this.#dryRuns.set(key, undefined);
    else {
      // The next round compares the newer object, and asks again.
      this.#conflicts.set(queryKey(identity), conflicts + 1);
      this.#shelf.put(outcome.current);
    }
  }
}

function cannotExist({ namespace, name }: Query): boolean {
  return (namespace !== "" && !isDnsLabel(namespace)) || /^\.\.?$|[/%]/.test(name);
}

function failureOf(error: KubeError): string {
  if (hasStatus(error, 401, 403)) return "is denied";
  return error instanceof ApiError ? `fails with status ${error.status}` : `fails: ${error.message}`;
}
