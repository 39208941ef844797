// What a feature is handed to tell the meaning of a change, and what it hands back.
import type { Sourced } from "../../core/origin.ts";
import type { Path } from "../../core/value.ts";
import type { Fleet, Root } from "../fleet.ts";
import type { Gap } from "../gap.ts";
import type { Hop, Placed } from "../placed.ts";
import type { RawChange } from "./raw-change.ts";
import type { Fate, Move, Rollout } from "./rollout.ts";
import type { Blame, Both, SideName, SidePosition } from "./sides.ts";

/** One place, with all that the engine knows of how it changes. */
export interface DestinationDiff extends Rollout {
  /** By the deliverer's id, then by the deployer's name. */
  readonly moves: ReadonlyMap<string, ReadonlyMap<string, Move>>;
  /** The line that makes these fields differ here: their deployer's move, the config, or one of themselves. */
  causeOf(
    side: SideName,
    sites: readonly { readonly source: Sourced; readonly path: Path }[],
  ): SidePosition | undefined;
}

/** The move of the deployer that sends an object, or of one that sends that deployer. */
export function moveOf(moves: DestinationDiff["moves"], via: Hop | undefined): Move | undefined {
  return via && (moves.get(via.deliverer)?.get(via.name) ?? moveOf(moves, via.previous));
}

/** A gap of a root or, with no root, of the whole fleet. */
export interface RootGap {
  readonly finding: Gap;
  readonly root?: Root;
}

export interface FleetDiff {
  readonly fleets: Both<Fleet>;
  /** The places where things are in force. */
  readonly places: readonly DestinationDiff[];
  readonly blame: Blame;
  /** The files that differ, as positions spell them. */
  readonly changed: ReadonlySet<string>;
  /** The gaps that only the head has. What they hide must not pass for removed. */
  readonly newGaps: readonly RootGap[];
  /** The head's config could not be read, so it has no roots at all. */
  readonly isHeadLost: boolean;
  readonly textOf: (side: SideName, file: string) => string | undefined;
  /** The clusters that a root's objects reach on either side, or would if it could be read. */
  readonly clustersOf: (root: Root | undefined) => string[];
}

/** The differences in an object that a feature tells by their meaning, so that a rewrite gives no field diff. */
export interface Explained {
  /** It tells what it means that the object is new or gone. */
  readonly coversPresence: boolean;
  readonly coversField: (path: Path) => boolean;
  /** Why the object's meaning cannot be worked out. */
  readonly notEvaluated?: string;
}

export const UNEXPLAINED: Explained = { coversPresence: false, coversField: () => false };

/** Each field is written with dots, as in `spec.priority`. */
export function covering(...fields: string[]): Explained {
  return {
    coversPresence: true,
    coversField: (path) => fields.some((field) => `${path.join(".")}.`.startsWith(`${field}.`)),
  };
}

export interface Comparison {
  /** The engine adds the place's clusters. An analysis is asked only where things are in force. */
  changesAt?(place: DestinationDiff): RawChange[];
  /** Those that belong to no one place. It is called last. */
  changes?(): RawChange[];
  /** Undefined for an object that is none of its business; `wholly` when nothing is left to say of it. */
  explains?(versions: Both<Placed | undefined>, place: DestinationDiff): Explained | "wholly" | undefined;
}

/** The part of a source, deliverer or analysis that takes part in `diff`. */
export interface Comparer {
  compare?(diff: FleetDiff): Comparison;
  /** Whether the server or a controller refuses an object, so that its earlier version stays. */
  refuses?(placed: Placed): boolean;
  /** An object's own settings may keep it, or what it made, whoever removes it. `now` is all that the head says of it. */
  outlasts?(old: Placed, now: readonly Placed[], fate: Fate): Fate;
}
