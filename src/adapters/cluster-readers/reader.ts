import type { Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Origin } from "../../core/origin.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Answer, ClusterView, KindScope, Query } from "../../model/cluster-view.ts";

/** An open cluster. A live one answers "unknown" to a new question, and knows better after `fetch`. */
export interface Reader extends ClusterView {
  /** Why nothing can be read. Every answer is then unknown. */
  readonly unreachable?: string;
  readonly snapshot?: { readonly digest: string; readonly takenAt?: string };
  readonly findings: readonly Finding[];
  /** Where a saved object is written. */
  originOf?(object: ValueMap): Origin | undefined;
  readonly live?: {
    /** How many answers have been put off so far. */
    putOff(): number;
    fetch(): Promise<void>;
    close(): void;
  };
}

/** Each round can follow one more lookup that depends on another. What is left after these stays unknown. */
const MOST_ROUNDS = 200;

/** Runs pure work again and again, fetching what it asks for, until no answer is put off. */
export async function untilAnswered<T>(readers: readonly Reader[], work: () => T): Promise<T> {
  const putOff = (): number => readers.reduce((sum, { live }) => sum + (live?.putOff() ?? 0), 0);
  for (let round = 1; ; round++) {
    const before = putOff();
    const result = work();
    if (putOff() === before || round === MOST_ROUNDS) return result;
    await Promise.all(readers.map(async ({ live }) => live?.fetch()));
  }
}

export function unreachable(cause: string, findings: readonly Finding[] = []): Reader {
  const unknown = { status: "unknown", cause } as const;
  return { ...OFFLINE, unreachable: cause, findings, scopeOf: () => unknown, lookup: () => unknown };
}

export const OFFLINE = { dryRun: () => undefined, isSealedFrom: () => undefined };

/** Settles what the scope alone settles, and asks `read` the rest, without a namespace where none applies. */
export function lookUp(query: Query, scope: KindScope, read: (query: Query) => Answer): Answer {
  if (scope.status === "unknown") return scope;
  if (scope.status === "not-served") return { status: "not-served" };
  const isClusterScoped = scope.status === "cluster";
  const { apiVersion, kind, name } = query;
  const answer = read({ apiVersion, kind, name, namespace: isClusterScoped ? "" : query.namespace });
  return answer.status === "found" || answer.status === "absent" ? { ...answer, isClusterScoped } : answer;
}

/** Objects by kind, for answering queries. */
export class Shelf {
  /** By kind, namespace and name. */
  readonly #kinds = new Map<string, Map<string, Map<string, ValueMap>>>();

  /** Replaces any object of the same identity. */
  put(object: ValueMap): void {
    const { apiVersion, kind, namespace, name } = identityOf(object);
    inner(inner(this.#kinds, `${apiVersion} ${kind}`), namespace).set(name, object);
  }

  answer({ apiVersion, kind, namespace, name }: Query): Answer {
    const namespaces = this.#kinds.get(`${apiVersion} ${kind}`);
    const own = namespaces?.get(namespace);
    const object = own?.get(name);
    if (name) return object ? { status: "found", objects: [object] } : { status: "absent" };
    const places = namespace ? [own] : [...(namespaces?.values() ?? [])];
    return { status: "found", objects: places.flatMap((names) => [...(names?.values() ?? [])]) };
  }
}

function inner<T>(outer: Map<string, Map<string, T>>, key: string): Map<string, T> {
  const known = outer.get(key);
  if (known) return known;
  const fresh = new Map<string, T>();
  outer.set(key, fresh);
  return fresh;
}

export function queryKey({ apiVersion, kind, namespace, name }: Query): string {
  return `${apiVersion}\n${kind}\n${namespace}\n${name}`;
}

/** The keys of a query and of the lists that would answer it too. */
export function widening(query: Query): string[] {
  return [queryKey(query), queryKey({ ...query, name: "" }), queryKey({ ...query, namespace: "", name: "" })];
}

export function describeQuery({ kind, namespace, name }: Query): string {
  return `${name ? `reading ${kind} ${name}` : `listing ${kind}`}${namespace && ` in ${namespace}`}`;
}
