import { describeIdentity } from "../core/identity.ts";
import { byBytes } from "../core/order.ts";
import type { Position } from "../core/origin.ts";

/** Only `Compliant` passes. */
export type Compliance = "Compliant" | "NonCompliant" | "Pending" | "Unknown";

export interface SourceLine {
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

/** Why a policy is not simply Compliant. No text holds a secret value. */
export interface Reason extends SourceLine {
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

/** What came of an object, a template or a policy. */
export interface Verdict {
  readonly compliant: Compliance;
  readonly relatedObjects: readonly RelatedObject[];
  readonly reasons: readonly Reason[];
  /** A dependency keeps a template from being delivered. */
  readonly isWaiting?: boolean;
}

export const NOTHING_WRONG: Verdict = { compliant: "Compliant", relatedObjects: [], reasons: [] };

const WORST_FIRST = ["NonCompliant", "Pending", "Unknown"] as const;

export function worstOf(states: readonly (Compliance | undefined)[]): Compliance {
  return WORST_FIRST.find((state) => states.includes(state)) ?? "Compliant";
}

export function together(verdicts: readonly Verdict[]): Verdict {
  return {
    compliant: worstOf(verdicts.map(({ compliant }) => compliant)),
    relatedObjects: verdicts.flatMap(({ relatedObjects }) => relatedObjects),
    reasons: verdicts.flatMap(({ reasons }) => reasons),
    isWaiting: verdicts.some(({ isWaiting }) => isWaiting),
  };
}

const OUTCOMES = {
  missing: "NonCompliant",
  mismatch: "NonCompliant",
  forbidden: "NonCompliant",
  error: "NonCompliant",
  pending: "Pending",
  unknown: "Unknown",
  note: "Compliant",
} as const satisfies Record<CauseType, Compliance>;

export type Statement = Pick<Reason, "message"> & Partial<Omit<Reason, "type" | "file" | "line">>;

/** The verdict that one reason leads to. */
export function because(type: CauseType, { file, line }: Position, statement: Statement): Verdict {
  const compliant = OUTCOMES[type];
  const { object, fields = [] } = statement;
  const isAboutObject = object && compliant !== "Pending" && type !== "note";
  return {
    compliant,
    relatedObjects: isAboutObject ? [{ ...object, compliant }] : [],
    reasons: [{ type, ...statement, fields, file, line }],
  };
}

export function asExpected(object: ObjectName): Verdict {
  return { ...NOTHING_WRONG, relatedObjects: [{ ...object, compliant: "Compliant" }] };
}

/** By kind, namespace and name. For an object that is listed twice, the later verdict wins. */
export function lastOfEach(objects: readonly RelatedObject[]): RelatedObject[] {
  const byName = new Map(
    objects.map((each) => [[each.kind, each.namespace, each.name, each.apiVersion].join("\n"), each]),
  );
  return [...byName].toSorted(([a], [b]) => byBytes(a, b)).map(([, each]) => each);
}

/** Says which template each reason comes from, unless one inside it has. */
export function ofTemplate(template: string, verdict: Verdict): Verdict {
  return { ...verdict, reasons: verdict.reasons.map((reason) => ({ template, ...reason })) };
}

export function describeName({ kind, namespace, name }: ObjectName): string {
  if (name === "-") return namespace ? `${kind} in ${namespace}` : kind;
  return describeIdentity({ kind, namespace, name });
}
