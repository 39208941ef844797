// What `audit -o json` prints, and what every other format is made from. A large fleet repeats itself, so
// policies and causes are listed once, and each cluster's verdicts refer to them by index.
import type { Finding } from "../../core/finding.ts";
import type { Compliance, Reason, RelatedObject, SourceLine } from "../verdict.ts";

export type { CauseType, Compliance, FieldDifference, ObjectName, RelatedObject } from "../verdict.ts";

/** One of a policy's standards, categories or controls. */
export interface Annotation {
  /** As written, such as `CM-2 Baseline Configuration`. */
  readonly values: readonly string[];
  /** It is what the generator fills in when nobody chooses, so it is weak evidence. */
  readonly default: boolean;
}

export interface AuditedPolicy extends SourceLine {
  readonly name: string;
  /** Empty for a bare ConfigurationPolicy without one. */
  readonly namespace: string;
  /** Such as `Policy` or `ConfigurationPolicy`. */
  readonly kind: string;
  /** A disabled policy is placed nowhere. */
  readonly disabled: boolean;
  readonly standards: Annotation;
  readonly categories: Annotation;
  readonly controls: Annotation;
}

/** A reason, listed once for all the clusters that share it. One that no source is to blame for has no line. */
export interface AuditCause extends Omit<Reason, keyof SourceLine>, Partial<SourceLine> {
  /** An index into `policies`. Absent when it bears on every policy of a cluster, as being unreachable does. */
  readonly policy?: number;
}

/** One policy on one cluster. Equal verdicts may be one shared value. */
export interface PolicyVerdict {
  readonly name: string;
  /** An index into `policies`. */
  readonly policy: number;
  readonly compliant: Compliance;
  /** `enforce` when any of its templates is enforced here, after overrides. */
  readonly remediationAction: "inform" | "enforce";
  readonly relatedObjects: readonly RelatedObject[];
  /** Indexes into `causes`. */
  readonly causes: readonly number[];
}

export interface ClusterAudit {
  readonly name: string;
  readonly source: "live" | "snapshot";
  /** The worst of its verdicts, and at best Unknown while policies may be missing. Absent when none is placed on it. */
  readonly compliant?: Compliance;
  /** Why it could not be read at all. Each of its policies is then Unknown. */
  readonly unreachable?: string;
  /** `digest` is `sha256:…` over the snapshot's files. Only fleetward's own snapshots record a time. */
  readonly snapshot?: { readonly digest: string; readonly takenAt?: string };
  /** In the order of `AuditResult.policies`. A policy that is not listed is not placed on this cluster. */
  readonly policies: readonly PolicyVerdict[];
}

export interface AuditResult {
  readonly clusters: readonly ClusterAudit[];
  /** Every policy in the sources, placed or not. */
  readonly policies: readonly AuditedPolicy[];
  readonly causes: readonly AuditCause[];
  /** What is wrong with the sources or the snapshots. */
  readonly findings: readonly Finding[];
  /** Counts pairs of a cluster and a policy. */
  readonly summary: Readonly<Record<Compliance | "notPlaced", number>> & {
    /** The verdict on the whole run. It is never Compliant unless `complete`. */
    readonly verdict: Compliance;
    /** False when policies may be missing, as a source could not be read, or when none was evaluated. */
    readonly complete: boolean;
  };
  readonly evidence: {
    /** When the audit ran, in RFC 3339 and UTC. */
    readonly time: string;
    readonly fleetwardVersion: string;
    /** The sources' Git commit. Absent outside Git. */
    readonly commit?: string;
    readonly uncommittedChanges?: boolean;
    /** `sha256:…` over the names and digests of all the snapshots. Absent when every cluster is live. */
    readonly snapshotDigest?: string;
  };
}
