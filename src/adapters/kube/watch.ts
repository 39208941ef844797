import { mapAt, stringAt, type ValueMap } from "../../core/value.ts";
import { ApiError, ConnectionError } from "./errors.ts";
import { pathOf, type Collection } from "./paths.ts";
import { connectionError, type Transport } from "./transport.ts";
import { parseBody } from "./wire-json.ts";

const DEFAULT_SECONDS = 300;
/** A healthy server ends the watch itself, at about the time that was asked for. */
const GRACE_MS = 15_000;

export interface WatchOptions {
  /** Where to go on from: that of a list, or of the last event. Some servers refuse a watch without one. */
  readonly resourceVersion?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
  /** When the server is to end the stream. 300 unless set. */
  readonly timeoutSeconds?: number;
  /** The silence after which the connection counts as dead. A little over `timeoutSeconds` unless set. */
  readonly idleMs?: number;
  readonly signal?: AbortSignal;
}

export interface WatchEvent {
  /** A bookmark's object holds only a resourceVersion. */
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: ValueMap;
}

export async function* watchEvents(
  transport: Transport,
  server: string,
  collection: Collection,
  options: WatchOptions,
): AsyncGenerator<WatchEvent> {
  const { resourceVersion, labelSelector, fieldSelector, signal, timeoutSeconds = DEFAULT_SECONDS } = options;
  const query = { resourceVersion, labelSelector, fieldSelector, timeoutSeconds };
  const path = pathOf(collection, { watch: true, allowWatchBookmarks: true, ...query });
  const accept = options.metadataOnly ? metadataAccept("PartialObjectMetadata") : undefined;
  const response = await transport.open({ method: "GET", path, accept, signal });
  const stop = (): void => void response.destroy(new ConnectionError("the watch went silent", "ETIMEDOUT"));
  const idle = setTimeout(stop, options.idleMs ?? timeoutSeconds * 1000 + GRACE_MS);
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    for await (const line of linesOf(response.setEncoding("utf8"))) {
      idle.refresh();
      yield eventOf(line);
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw connectionError(error, server);
  } finally {
    clearTimeout(idle);
    signal?.removeEventListener("abort", stop);
    response.destroy();
  }
}

async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines.filter(Boolean);
  }
  if (rest) yield rest;
}

function eventOf(line: string): WatchEvent {
  const event = parseBody(line);
  const [type, object] = [stringAt(event, "type"), mapAt(event, "object")];
  if (type === "ERROR") throw new ApiError(Number(object.code) || 500, object);
  if (type === undefined) throw new ConnectionError("the watch broke off within an event", "ECONNRESET");
  return { type: type as WatchEvent["type"], object };
}

/** Asks for objects without their content, which keeps Secret values on the server. */
export function metadataAccept(kind: "PartialObjectMetadata" | "PartialObjectMetadataList"): string {
  return `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
}
