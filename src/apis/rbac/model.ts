import type { Sourced } from "../../core/origin.ts";
import type { Labels, LabelSelector } from "../../core/selector.ts";
import type { Path } from "../../core/value.ts";
import type { Permission } from "../../model/access.ts";
import type { Unseen } from "../../model/gap.ts";
import type { Placed } from "../../model/placed.ts";
import type { Subject } from "./subjects.ts";

/** Where something is written. What Kubernetes itself provides has no site. */
export interface RbacSite {
  readonly source: Sourced;
  readonly path: Path;
}

export interface RoleName {
  readonly kind: string;
  /** Empty for a ClusterRole. */
  readonly namespace: string;
  readonly name: string;
}

export interface PolicyRule extends Permission {
  /** The role that it is written in, which after aggregation is not the only one to hold it. */
  readonly owner: RoleName;
  readonly site: RbacSite | undefined;
}

export interface Role extends RoleName {
  readonly labels: Labels;
  /** Empty unless it aggregates. */
  readonly selectors: readonly LabelSelector[];
  readonly written: readonly PolicyRule[];
  /** What it grants, after aggregation. */
  readonly rules: readonly PolicyRule[];
}

export interface Binding {
  readonly kind: string;
  /** Where it applies: its namespace, or `CLUSTER_WIDE`. */
  readonly scope: string;
  readonly name: string;
  readonly roleRef: RoleName;
  /** The object that states the `roleRef`. */
  readonly source: Sourced | undefined;
}

/** One subject of one binding. */
export interface Grant {
  readonly subject: Subject;
  readonly binding: Binding;
  /** Undefined when no source defines it. */
  readonly role: Role | undefined;
  readonly site: RbacSite | undefined;
}

/** Why something is allowed. */
export interface Justification {
  readonly grant: Grant;
  readonly rule: PolicyRule;
}

/** Part of the sources whose effect is not counted, or not in full. */
export interface RbacDefect extends RbacSite {
  /** `rejected` by the API server; `incomplete`, as a musthave fragment may be; or `unknown` offline. */
  readonly kind: "rejected" | "incomplete" | "unknown";
  readonly message: string;
  readonly hint: string;
  /** Set for what is `unknown`. */
  readonly gap?: Unseen;
}

export type GrantsByScope = ReadonlyMap<string, readonly Grant[]>;

/** The RBAC of one cluster: the bootstrap objects, and what the sources apply over them. */
export interface Rbac {
  readonly objects: readonly Placed[];
  /** By `roleKey`. */
  readonly roles: ReadonlyMap<string, Role>;
  readonly rolesByNamespace: ReadonlyMap<string, readonly Role[]>;
  readonly grants: readonly Grant[];
  readonly byScope: GrantsByScope;
  /** By subject id. */
  readonly bySubject: ReadonlyMap<string, GrantsByScope>;
  /** Every rule as the sources write it, object by object, including those that are only expected. */
  readonly written: readonly (readonly PolicyRule[])[];
  readonly gaps: readonly RbacDefect[];
}

export function roleKey({ kind, namespace, name }: RoleName): string {
  return `${kind}/${namespace}/${name}`;
}

/** Text that a policy template fills in on the cluster. */
export function looksTemplated(text: unknown): text is `${string}{{${string}` {
  return typeof text === "string" && text.includes("{{");
}
