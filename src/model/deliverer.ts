import type { Sourced } from "../core/origin.ts";
import type { Comparer } from "./diff/comparison.ts";
import type { Pair } from "./diff/pairs.ts";
import type { Fate, MatchedDestination, Move } from "./diff/rollout.ts";
import type { Blame, Both } from "./diff/sides.ts";
import type { PolicyRouting } from "./evaluator.ts";
import type { Deployer, Destination, Fleet, KnownCluster, Root, SentRoot, Shipment } from "./fleet.ts";
import type { Gap } from "./gap.ts";
import type { Placed } from "./placed.ts";
import type { Rendered } from "./rendered.ts";
import type { Row } from "./row.ts";
import type { RuleGroup } from "./rule-group.ts";

/** The applied objects of one place that a deliverer reads. Clusters that hold the same ones are one sender. */
export interface Sender {
  readonly objects: readonly Placed[];
  /** False where the place is no cluster of the inventory, and so can reach none. */
  readonly isListed: boolean;
}

export interface DeliveryContext {
  /** Undefined when the sources list no clusters. */
  readonly inventory: readonly KnownCluster[] | undefined;
  /** The clusters that the question is about. Work that is costly for each cluster may pass over the others. */
  readonly focus: ReadonlySet<string> | undefined;
  readonly sent: readonly SentRoot[];
  readonly now: number;
}

/** What a deliverer sends to one place. */
export interface Load {
  readonly shipments: readonly Shipment[];
  readonly gaps: readonly Gap[];
}

/** A place that is described and not listed, such as the clusters that a selector would choose. */
export interface Audience extends Load {
  /** The path of the deployer's root. */
  readonly root: string;
  /** Such as `env=prod`. */
  readonly name: string;
  /** False for what reaches no cluster, listed or not. */
  readonly isInForce: boolean;
  /** It may get more, by deployers that describe it in another way. */
  readonly isPart: boolean;
}

export interface Routing {
  /** Every deployer, whether or not it reaches a cluster. */
  readonly deployers: readonly Deployer[];
  /** Each cluster is in one at most, with all the others that get the same. */
  readonly loads: readonly (Load & { readonly clusters: readonly string[] })[];
  readonly audiences: readonly Audience[];
}

export interface Unpacking {
  /** This deliverer's own. */
  readonly shipments: readonly Shipment[];
  /** The objects that it has not been shown yet. Some act where they stand, and so need no shipment. */
  readonly fresh: readonly Placed[];
  /** All that is here so far. */
  readonly beside: readonly Placed[];
}

export interface Unpacked {
  readonly objects: readonly Placed[];
  readonly gaps: readonly Gap[];
}

/** A folder of the repository that a deployer syncs. It need not exist. */
export interface SyncedFolder {
  readonly path: string;
  /** Its subfolders are synced with it, unless it is a root that decides for itself. */
  readonly isRecursive: boolean;
}

/**
 * A way by which objects reach clusters. The engine shows it the objects that its row reads, and shows it again
 * whenever a delivery adds more of them, so what one deployer sends may hold further deployers.
 */
export interface Deliverer extends Comparer {
  /** Says where the senders' deployers send things. */
  route?(senders: readonly Sender[], context: DeliveryContext): Promise<Routing>;
  /** Opens what has arrived at one place. */
  unpack?(here: Unpacking): Unpacked;
  /** The mistakes and gaps that following a root's deployers brings to light. */
  reviewer?(fleet: Pick<Fleet, "deployers" | "destinations">): (root: Root) => Partial<Rendered>;
  /** The applied objects as a cluster would hold them, where it sends parts of objects that add up. */
  addUp?(objects: readonly Placed[]): Placed[];
  /** Each of these folders is a root, even if another includes it. */
  syncedFolders?(objects: readonly Sourced[], repository: string): SyncedFolder[];
  /** Rules of `check` about its deployers. */
  readonly groups?: readonly RuleGroup[];
  /** Lines up the audiences of two revisions, where their names alone would not. */
  alignAudiences?(deployers: Both<readonly Deployer[]>): (Both<readonly Shipment[]> & { name: string })[];
  /** Picks the objects of the base that it may still send to the head, although they cannot be seen there. */
  mayStillSend?(head: Destination): ((placed: Placed) => boolean) | undefined;
  /** Its deployers that come, go or change their effect at a place, by name. */
  moveFinder?(fleets: Both<Fleet>, blame: Blame): (place: MatchedDestination) => ReadonlyMap<string, Move>;
  /** What becomes of an object that it sent, once the head drops or changes it. Without this, it is replaced. */
  fatesAt?(head: Destination): (old: Placed, pair: Pair) => Fate;
}

export interface DelivererRow extends Row<Deliverer> {
  /** Its deployers send to other clusters than the one that they stand on. */
  readonly sendsOnward?: boolean;
  /** For `audit`, from the one deliverer whose deployers are policies. */
  policyRouting?(fleet: Fleet): Promise<PolicyRouting>;
}
