import type { Finding } from "../core/finding.ts";
import type { Sourced } from "../core/origin.ts";
import type { Labels } from "../core/selector.ts";
import type { ClusterView, Lookup } from "./cluster-view.ts";
import type { AuditedPolicy } from "./results/audit.ts";
import type { Verdict } from "./verdict.ts";

/** Gives the verdicts on the kinds of policy that its row reads. */
export interface Evaluator {
  /** Called once for each audit, with every object of the sources. */
  prepare(sources: readonly Sourced[], outside: AuditOutside): Promise<Judge>;
}

export interface Judge {
  evaluate(arrival: Arrival, site: Site, inner: Inner): Verdict;
  /** Notes on what follows when the policy that holds this one keeps it off the cluster. */
  withhold?(template: Sourced, why: Verdict, site: Site): Verdict;
  /** Whether its controller would change the cluster, and not only report. */
  isEnforced(arrival: Arrival): boolean;
}

/**
 * The verdict on a policy inside another, from the row of its kind. Undefined when there is no such row.
 * Only otherwise is `deliver` called, to give the template as it arrives, or else why it does not.
 */
export type Inner = (template: Sourced, deliver: () => Arrival | Verdict) => Verdict | undefined;

/** A policy that reaches a cluster. */
export interface Arrival {
  readonly policy: Sourced;
  /** What overrides the policy's own setting. */
  readonly remediationAction?: "inform" | "enforce";
  /** Why it may not reach the cluster after all, or not as it is. */
  readonly gap?: Verdict;
  /** Set for a template of another policy: what it was before its values were filled in. */
  readonly written?: Sourced;
  /** A Secret was read to fill it in, so any word that `written` lacks may be secret. */
  readonly isSensitive?: boolean;
}

/** One cluster, during one round of evaluation. */
export interface Site {
  /** `labels` is undefined for a cluster that no inventory lists. */
  readonly cluster: { readonly name: string; readonly labels: Labels | undefined };
  readonly view: ClusterView;
  /** Answers what a policy looks up on the cluster that sends it. */
  readonly hub: (policy: Sourced) => Lookup;
  readonly arrivals: readonly Arrival[];
}

/** The same for every evaluator, and in every round. */
export interface AuditOutside {
  readonly now: () => number;
  readonly randomBytes: (count: number) => Uint8Array;
  readonly encryptionKey: Uint8Array;
}

/** What a deliverer tells an audit, which may be of clusters that no inventory lists. */
export interface PolicyRouting {
  /** Those that it sends. Any other object of an evaluator's kind is audited on every cluster. */
  readonly policies: readonly Sourced[];
  /** What may keep further policies from being sent. */
  readonly gaps: readonly Finding[];
  /** Its `hub` stands in for one that is not given, where the sources settle a lookup. */
  siteAt(cluster: string): Omit<Site, "view">;
  /** The objects that decide where a policy goes. */
  placersOf(policy: Sourced): readonly Sourced[];
  describe(policy: Sourced): Pick<AuditedPolicy, "disabled" | "standards" | "categories" | "controls">;
}
