// What a place holds once the head is rolled out over the base. That is more than the head declares.
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { withField } from "../../core/value.ts";
import type { Destination } from "../fleet.ts";
import type { Placed } from "../placed.ts";
import type { Pair } from "./pairs.ts";
import type { Detail } from "./raw-change.ts";
import type { Both, SidePosition } from "./sides.ts";

/** Clusters that are sent the same on each side. Without an inventory: a root, or an audience of its deployers. */
export interface MatchedDestination extends Both<Destination> {
  readonly label: string;
  readonly clusters: readonly string[];
  /** False for sources that are sent to no cluster. They grant nothing, but their edits are still listed. */
  readonly isInForce: boolean;
  /** Set for what roots hold themselves, where no inventory says which of them share a cluster. */
  readonly isRoot?: boolean;
}

/** A deployer that comes, goes or changes its effect at a place. */
export interface Move {
  readonly at: SidePosition;
}

/** Why something stays, and what would remove it. */
export interface Retention {
  /** Completes "Policy NAME …", or the path of a root. */
  readonly cause: string;
  readonly fix: string;
  /** Absent when the whole object stays as it was. */
  readonly keeps?: "dropped fields" | "labels";
}

/** An object of the base, or the part of it, that stays although the head does not declare it. */
export interface Leftover {
  readonly placed: Placed;
  readonly why: Retention;
}

/** `replaced`: nothing of it outlives what the head says. `pruned`: its deployer deletes it. */
export type Fate = Leftover | "pruned" | "replaced";

export interface Rollout extends MatchedDestination {
  readonly pairs: readonly Pair[];
  readonly leftovers: readonly Leftover[];
  /** The objects of `leftovers`. */
  readonly stale: ReadonlySet<Sourced>;
  /** Objects of the base that their deployer deletes. */
  readonly pruned: readonly Placed[];
  /** The head's objects, after the leftovers. */
  readonly live: readonly Placed[];
}

export function reasonsOf(leftovers: readonly Leftover[]): { details: Detail[]; hint: string } {
  const causes = leftovers.map(
    ({ placed: { via, root }, why }) => `${via ? `${via.kind} ${via.name}` : root} ${why.cause}`,
  );
  return {
    details: [...new Set(causes)].map((cause) => ({ message: `not revoked: ${cause}` })),
    hint:
      [...new Set(leftovers.map(({ why }) => why.fix))].join("; ") ||
      "delete what grants it from the clusters",
  };
}

/** Under another name it stands beside its successor, whose effects must be reported too. */
export function asItWas(old: Placed): Placed {
  const name = `${identityOf(old.object).name} (as it was)`;
  return { ...old, object: withField(old.object, ["metadata", "name"], name) };
}
