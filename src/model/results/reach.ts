// What `reach -o json` prints.
import type { Direction, Flow, RuleReference } from "../traffic.ts";

export interface TrafficDecision {
  readonly direction: Direction;
  readonly allowed: boolean;
  /** Every matching rule of the winning priority and action. None means the implied rule. */
  readonly rules: readonly RuleReference[];
}

export interface TrafficPart extends Flow {
  readonly allowed: boolean;
  /** In the packet's order: the sender's egress, then the receiver's ingress if it gets that far. */
  readonly decisions: readonly TrafficDecision[];
}

export type TrafficVerdict = "allowed" | "denied" | "partly" | "unknown";

export interface NetworkReach {
  readonly network: string;
  readonly scope: string | undefined;
  readonly verdict: TrafficVerdict;
  readonly parts: readonly TrafficPart[];
  readonly truncated: boolean;
  /** What may hold further rules, or make these match differently. */
  readonly unseen: readonly string[];
}

export interface ReachResult {
  readonly verdict: TrafficVerdict;
  /** Whether any of the traffic passes in any network; null when that is unknown. */
  readonly allowed: boolean | null;
  /** False when something is unseen. */
  readonly certain: boolean;
  readonly networks: readonly NetworkReach[];
  readonly notes: readonly string[];
  readonly outsideTheModel: string;
}
