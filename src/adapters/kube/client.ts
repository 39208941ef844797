import { definedFields, isMap, listAt, stringAt, type Value, type ValueMap } from "../../core/value.ts";
import { resolveConnection, type Connection, type ConnectionRequest } from "./connection.ts";
import { ApiError, ConnectionError } from "./errors.ts";
import { pathOf, type Collection, type ObjectAddress, type UrlQuery } from "./paths.ts";
import { retryingOn } from "./retry.ts";
import { Transport, type CallOptions, type ClientOptions, type Request } from "./transport.ts";
import { metadataAccept, watchEvents, type WatchEvent, type WatchOptions } from "./watch.ts";
import { encodeJson } from "./wire-json.ts";

const PAGE_SIZE = 500;

const PATCH_TYPES = {
  merge: "application/merge-patch+json",
  json: "application/json-patch+json",
  strategic: "application/strategic-merge-patch+json",
} as const;

interface ListOptions extends CallOptions {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Leaves out everything but `metadata`. */
  readonly metadataOnly?: boolean;
  readonly pageSize?: number;
}

interface Listing {
  readonly items: readonly ValueMap[];
  /** Where a watch goes on from. */
  readonly resourceVersion: string;
}

interface WriteOptions extends CallOptions {
  /** `fleetward` unless set. */
  readonly fieldManager?: string;
  readonly dryRun?: boolean;
  /** Allows a retry when it is not known whether the write happened. Applies and dry runs always do. */
  readonly isRepeatable?: boolean;
}

interface DeleteOptions extends CallOptions {
  /** Preconditions: any other object of that name is left, with a 409. */
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly propagationPolicy?: "Background" | "Foreground" | "Orphan";
  readonly dryRun?: boolean;
}

/** A client for the cluster that a request means. Nothing is sent until its first call. */
export function connect(request: ConnectionRequest & ClientOptions): KubeClient {
  return new KubeClient(resolveConnection(request), request);
}

/**
 * One cluster's API, on plain values: no field is added, dropped or rounded. Calls throw a `KubeError`,
 * and refuse unknown fields, which the server would otherwise drop with a warning.
 */
export class KubeClient {
  readonly connection: Connection;
  readonly #transport: Transport;

  constructor(connection: Connection, options: ClientOptions = {}) {
    this.connection = connection;
    this.#transport = new Transport(connection, options);
  }

  /** For paths that are no resource, such as `/version`. */
  request(request: Request): Promise<ValueMap> {
    return this.#transport.send(request);
  }

  /** Undefined when there is no such object. */
  async get(address: ObjectAddress, options: CallOptions = {}): Promise<ValueMap | undefined> {
    return this.request({ ...options, method: "GET", path: pathOf(address) }).catch(unlessMissing);
  }

  /** Every object, as of one moment. It starts again if the server forgets that moment between pages. */
  list(collection: Collection, options: ListOptions = {}): Promise<Listing> {
    const whole = async (): Promise<Listing> => {
      const pages: Listing[] = [];
      for await (const page of this.pages(collection, options)) pages.push(page);
      return { items: pages.flatMap(({ items }) => items), resourceVersion: pages[0]?.resourceVersion ?? "" };
    };
    return retryingOn([410], whole, options.signal);
  }

  /** A list, a page at a time. Items get the apiVersion and kind that the server leaves out. */
  async *pages(collection: Collection, options: ListOptions = {}): AsyncGenerator<Listing> {
    const { labelSelector, fieldSelector, pageSize: limit = PAGE_SIZE } = options;
    const accept = options.metadataOnly ? metadataAccept("PartialObjectMetadataList") : undefined;
    let next: string | undefined;
    do {
      const path = pathOf(collection, { labelSelector, fieldSelector, limit, continue: next });
      const page = await this.request({ ...options, method: "GET", path, accept });
      // Taking some other answer for an empty list would say that nothing is there.
      if (page.items === undefined)
        throw new ConnectionError(`the answer for ${collection.plural} is no list`, "EPROTO");
      const kind = stringAt(page, "kind")?.replace(/List$/, "");
      const type = definedFields({ apiVersion: page.apiVersion, kind });
      const items = listAt(page, "items").filter(isMap);
      const resourceVersion = stringAt(page, "metadata", "resourceVersion") ?? "";
      yield { items: items.map((item) => ({ ...type, ...item })), resourceVersion };
      next = stringAt(page, "metadata", "continue");
    } while (next);
  }

  /** POSTs to a collection, or to an object's subresource such as `token`. */
  create(
    target: Collection | ObjectAddress,
    object: ValueMap,
    options: WriteOptions = {},
  ): Promise<ValueMap> {
    return this.#write(target, object, { ...options, method: "POST" });
  }

  /** PUTs. With a resourceVersion in the object, a newer one on the server gives a 409. */
  update(address: ObjectAddress, object: ValueMap, options: WriteOptions = {}): Promise<ValueMap> {
    return this.#write(address, object, { ...options, method: "PUT" });
  }

  /** A JSON merge patch, unless `type` says otherwise. */
  patch(
    address: ObjectAddress,
    patch: Value,
    options: WriteOptions & { readonly type?: keyof typeof PATCH_TYPES } = {},
  ): Promise<ValueMap> {
    const contentType = PATCH_TYPES[options.type ?? "merge"];
    return this.#write(address, patch, { ...options, method: "PATCH", contentType });
  }

  /** Server-side apply. `force` takes over the fields that other managers hold. */
  apply(
    address: ObjectAddress,
    object: ValueMap,
    options: WriteOptions & { readonly force?: boolean } = {},
  ): Promise<ValueMap> {
    const how = { method: "PATCH", contentType: "application/apply-patch+yaml", isRepeatable: true } as const;
    return this.#write(address, object, { ...options, ...how }, { force: options.force || undefined });
  }

  /** Gives the object or a Status; undefined when it was gone already. Retried only with a `uid`. */
  async delete(address: ObjectAddress, options: DeleteOptions = {}): Promise<ValueMap | undefined> {
    const { uid, resourceVersion, propagationPolicy = "Background", dryRun } = options;
    const preconditions = definedFields({ uid, resourceVersion });
    // When there is a body, the server reads no option from the query.
    const body = encodeJson({ preconditions, propagationPolicy, dryRun: dryRun ? ["All"] : [] });
    const isRepeatable = dryRun || uid !== undefined;
    const path = pathOf(address);
    return this.request({ ...options, method: "DELETE", path, body, isRepeatable }).catch(unlessMissing);
  }

  /**
   * One watch connection, with bookmarks. It returns when the server ends it. It throws an `ApiError`
   * of status 410 when the resourceVersion is too old, and a `ConnectionError` when it breaks.
   */
  watch(collection: Collection, options: WatchOptions = {}): AsyncGenerator<WatchEvent> {
    return watchEvents(this.#transport, this.connection.server, collection, options);
  }

  /** Ends every connection, call and credential plugin. */
  close(): void {
    this.#transport.close();
  }

  async #write(
    target: Collection | ObjectAddress,
    value: Value,
    options: WriteOptions & Pick<Request, "method" | "contentType">,
    query: UrlQuery = {},
  ): Promise<ValueMap> {
    const { fieldManager = "fleetward", dryRun } = options;
    const settings = { fieldManager, fieldValidation: "Strict", dryRun: dryRun ? "All" : undefined };
    const path = pathOf(target, { ...settings, ...query });
    const isRepeatable = dryRun || options.isRepeatable;
    return this.request({ ...options, path, body: encodeJson(value), isRepeatable });
  }
}

function unlessMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.status === 404) return undefined;
  throw error;
}
