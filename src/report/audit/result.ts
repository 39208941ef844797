// What `audit -o json` prints, and what every other format is made from. A large fleet repeats itself, so
// policies and causes are listed once, and each cluster's verdicts refer to them by index.
import type { Finding } from "../../core/finding.ts";

/** Only `Compliant` passes. */
export type Compliance = "Compliant" | "NonCompliant" | "Pending" | "Unknown";

interface SourceLine {
  readonly file: string;
  readonly line: number;
}

/** `namespace` is empty for an object without one. The name `-` stands for "no object matched". */
export interface ObjectName {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export interface RelatedObject extends ObjectName {
  readonly compliant: "Compliant" | "NonCompliant" | "Unknown";
}

/** One of a policy's standards, categories or controls. */
export interface Annotation {
  /** As written, such as `CM-2 Baseline Configuration`. */
  readonly values: readonly string[];
  /** It is what the generator fills in when nobody chooses, so it is weak evidence. */
  readonly isDefault: boolean;
}

export interface AuditedPolicy extends SourceLine {
  readonly name: string;
  /** Empty for a bare ConfigurationPolicy without one. */
  readonly namespace: string;
  readonly kind: "Policy" | "ConfigurationPolicy";
  /** A disabled policy is placed nowhere. */
  readonly isDisabled: boolean;
  readonly standards: Annotation;
  readonly categories: Annotation;
  readonly controls: Annotation;
}

/** The line is that of the expected value. */
export interface FieldDifference extends SourceLine {
  /** Such as `spec.containers[name=web].image`. */
  readonly path: string;
  /** One line of JSON, or `(redacted)`. Absent when the policy wants no such field or item. */
  readonly expected?: string;
  /** Likewise. Absent when the object has no such field or item. */
  readonly actual?: string;
  /** The field manager that last wrote it, where the cluster records one. */
  readonly manager?: string;
}

export type CauseType =
  /** NonCompliant: the object is absent, differs, or should not exist; or the policy itself is at fault. */
  | "missing"
  | "mismatch"
  | "forbidden"
  | "error"
  /** Pending: a dependency is not met. */
  | "pending"
  /** Unknown: something could not be read or decided. */
  | "unknown"
  /** Changes no verdict, as when `musthave` tolerates further RBAC rules. */
  | "note";

/** Why a policy is not simply Compliant, on all the clusters that share it. No text holds a secret value. */
export interface Cause extends SourceLine {
  /** An index into `policies`. Absent when it bears on every policy of a cluster, as being unreachable does. */
  readonly policy?: number;
  /** The name of the policy template. */
  readonly template?: string;
  readonly type: CauseType;
  /** A whole statement, which names the object. */
  readonly message: string;
  readonly hint?: string;
  readonly object?: ObjectName;
  readonly fields: readonly FieldDifference[];
  /** What enforcing would do to the object. Absent when it would not, or could not, put this right. */
  readonly enforcing?: "create" | "update" | "recreate" | "delete";
  /** Set where Open Cluster Management's own controller would give another verdict. */
  readonly upstream?: { readonly compliant: Compliance; readonly reason: string };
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
  /** The worst of its verdicts. Absent when it could be read and no policy is placed on it. */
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
  readonly causes: readonly Cause[];
  /** What is wrong with the sources or the snapshots. */
  readonly findings: readonly Finding[];
  /** Counts pairs of a cluster and a policy. */
  readonly summary: Readonly<Record<Compliance | "notPlaced", number>> & {
    /** The verdict on the whole run. It is never Compliant unless `isComplete`. */
    readonly compliant: Compliance;
    /** False when policies may be missing, as a source could not be read, or when none was evaluated. */
    readonly isComplete: boolean;
  };
  readonly evidence: {
    /** When the audit ran, in RFC 3339 and UTC. */
    readonly time: string;
    readonly fleetwardVersion: string;
    /** The sources' Git commit. Absent outside Git. */
    readonly commit?: string;
    readonly hasUncommittedChanges?: boolean;
    /** `sha256:…` over the names and digests of all the snapshots. Absent when every cluster is live. */
    readonly snapshotDigest?: string;
  };
}
