// Takes a snapshot by noting what an audit asks. The audit is shown the cluster as the snapshot will show
// it, without secret values, so it asks now exactly what it will ask then.
import {
  digestOf,
  dryRunKey,
  KEY_CHECK,
  SNAPSHOT_VERSION,
  type Read,
  type SnapshotIndex,
} from "../../adapters/cluster-readers/format.ts";
import { lookUp, queryKey, type Reader } from "../../adapters/cluster-readers/reader.ts";
import { isSealOf, seal, withoutSecrets } from "../../adapters/cluster-readers/sealing.ts";
import { encodeJson } from "../../adapters/kube/wire-json.ts";
import { SEALED } from "../../apis/ocm/credentials.ts";
import { identityOf } from "../../core/identity.ts";
import { HIDDEN } from "../../core/masking.ts";
import { byBytes } from "../../core/order.ts";
import { fingerprint, withField, type ValueMap } from "../../core/value.ts";
import { LAST_APPLIED } from "../../core/well-known.ts";
import type { Answer, DryRun, KindScope, Query } from "../../model/cluster-view.ts";

export interface Recording {
  readonly index: SnapshotIndex;
  readonly lines: string;
  readonly count: number;
}

export interface Recorder extends Reader {
  finish(cluster: string, takenAt: string): Recording;
}

export function recording(reader: Reader, key: string | undefined): Recorder {
  const kinds = new Map<string, KindScope>();
  const reads = new Map<string, Read>();
  const dryRuns = new Map<string, DryRun>();
  const saved = new Map<string, { readonly live: ValueMap; readonly safe: ValueMap }>();

  function save(live: ValueMap): ValueMap {
    const identity = queryKey(identityOf(live));
    const known = saved.get(identity);
    const safe = known?.live === live ? known.safe : withoutSecrets(live, key);
    saved.set(identity, { live, safe });
    return safe;
  }

  function scopeOf(apiVersion: string, kind: string): KindScope {
    const scope = reader.scopeOf(apiVersion, kind);
    kinds.set(`${apiVersion} ${kind}`, scope);
    return scope;
  }

  function read(query: Query): Answer {
    const answer = reader.lookup(query);
    reads.set(queryKey(query), answer.status === "unknown" ? { ...query, failure: answer.cause } : query);
    if (answer.status !== "found") return answer;
    return { status: "found", objects: answer.objects.map(save) };
  }

  return {
    unreachable: reader.unreachable,
    findings: reader.findings,
    live: reader.live,
    scopeOf,
    lookup: (query) => lookUp(query, scopeOf(query.apiVersion, query.kind), read),
    isSealedFrom: (sealed, value) =>
      key && sealed.startsWith(SEALED) ? isSealOf(sealed, value, key) : undefined,
    dryRun(live, merged, isDecisive) {
      // Any other update holds the policy's own values, and the digest of a short secret could be guessed.
      const outcome = isDecisive && isWhole(merged) ? reader.dryRun(live, merged, isDecisive) : undefined;
      if (outcome) dryRuns.set(dryRunKey(merged), outcome);
      return outcome;
    },
    finish(cluster, takenAt) {
      const lines = inOrder(saved)
        .map(([, { safe }]) => `${encodeJson(safe)}\n`)
        .join("");
      const index = {
        version: SNAPSHOT_VERSION,
        cluster,
        takenAt,
        unreachable: reader.unreachable,
        objects: digestOf(lines),
        keyCheck: key && seal(KEY_CHECK, key),
        kinds: Object.fromEntries(inOrder(kinds)),
        reads: inOrder(reads).map(([, each]) => each),
        dryRuns: Object.fromEntries(inOrder(dryRuns)),
      };
      return { index, lines, count: saved.size };
    },
  };
}

/** Whether nothing is withheld that a server might judge. */
function isWhole(object: ValueMap): boolean {
  const text = fingerprint(withField(object, ["metadata", "annotations", LAST_APPLIED], ""));
  return !text.includes(HIDDEN) && !text.includes(SEALED);
}

function inOrder<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].toSorted(([a], [b]) => byBytes(a, b));
}
