import type { Extent } from "../core/extent.ts";
import type { Files } from "../core/files.ts";
import type { Finding } from "../core/finding.ts";
import { oncePer } from "../core/memo.ts";
import type { Origin, Sourced } from "../core/origin.ts";
import type { Labels } from "../core/selector.ts";
import type { ValueMap } from "../core/value.ts";
import type { Coverage } from "./coverage.ts";
import type { Gap, GapCause } from "./gap.ts";
import type { Placed } from "./placed.ts";
import { rendered, type Rendered } from "./rendered.ts";

/** A source that nothing else includes, and what it gave. */
export interface Root extends Rendered {
  /** Relative to the working directory, with `/`. */
  readonly path: string;
  /** The same path, absolute. */
  readonly location: string;
  /** The `rootKindOf` its source, or `cluster` for what a live or saved cluster holds. */
  readonly kind: string;
  /** An error makes it `failed`, and an unknown `partial`. Either keeps the objects that could be read. */
  readonly status: "complete" | "partial" | "failed";
  /** Why it is not complete. */
  readonly reasons: readonly string[];
  /** Its repository, for quoting and comparing what was read. Analyses have `facts` instead. */
  readonly files: Files;
  /** What `path` and positions are relative to. */
  readonly cwd: string;
  /** The variables and locals that it was rendered with, spelt alike in every checkout. */
  readonly settings: string;
  /** Set where a review renders the root several times, each with another file of values that lies with it. */
  readonly environment?: RootEnvironment;
  /**
   * The absolute paths that rendering read, listed or looked for in vain, with and without symbolic links
   * resolved. While none changes, and no listed folder gains or loses a name, neither does the root.
   */
  readonly inputs: ReadonlySet<string>;
}

export interface RootEnvironment {
  /** For messages: the file's path from the root, or `defaults`. */
  readonly name: string;
  /** Absolute. Absent for the root as it is without any. */
  readonly file?: string;
}

export interface KnownCluster {
  readonly name: string;
  readonly labels: Labels;
  /** The object that the inventory exported for it, with its taints, claims and conditions. */
  readonly exported?: ValueMap;
}

export interface Cluster extends KnownCluster {
  /** The kubeconfig context that reaches it. */
  readonly kubeContext: string;
}

export interface SentRoot {
  readonly root: Root;
  /** Cluster names. Undefined means every cluster. */
  readonly to: ReadonlySet<string> | undefined;
}

/** An object that sends others, such as a Policy. Each deliverer adds what it knows of its own. */
export interface Deployer extends Sourced {
  /** The id of the deliverer's row. */
  readonly deliverer: string;
  /** The path of its root. */
  readonly root: string;
  /** As its hops spell it. */
  readonly name: string;
  /** How it chooses clusters, in words, such as `env=prod`. */
  readonly selectors?: readonly string[];
}

/** What one deployer sends to one place. */
export interface Shipment {
  readonly by: Deployer;
  /** False when only a live system can tell whether it arrives. Its objects are then left out. */
  readonly isCertain: boolean;
}

/**
 * Objects that end up together, and so are analysed together. With an inventory that is a group of
 * clusters with identical content. Without one it is a root, or an audience of a root's deployers.
 */
export interface Destination {
  /** For messages: `prod-1 and 11 more`, or `policies/prod (env=staging)`. */
  readonly label: string;
  /** Empty without an inventory, and for what reaches no cluster but still wants reviewing. */
  readonly clusters: readonly string[];
  readonly audience?: { readonly deliverer: string; readonly root: string; readonly name: string };
  /** False for what is sent nowhere. It is reviewed, but grants nothing. */
  readonly isInForce: boolean;
  readonly objects: readonly Placed[];
  readonly shipments: readonly Shipment[];
  /** All that may be missing here, harmless or not. */
  readonly gaps: readonly Gap[];
  /** False when something that an analysis reads may be missing, so that absence proves nothing. */
  readonly isComplete: boolean;
  /** For an answer that depends on just these objects and fields. */
  readonly coverage: (dependsOn: readonly Extent[]) => Coverage;
}

/** An accepted finding, from `fleetward.yaml`. It names an object, a file, or both. */
export interface Waiver {
  readonly rule: string;
  /** `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
  readonly object?: string;
  /** A file or folder, spelt as findings spell it. */
  readonly file?: string;
  readonly reason: string;
  /** The last day on which it holds, as `YYYY-MM-DD`. */
  readonly until: string;
  readonly origin: Origin;
}

export interface Skipped {
  readonly reason: string;
  readonly files: readonly string[];
  /** Set where such files could still reach a cluster, by some way that is not seen. */
  readonly cause?: GapCause;
}

/** What every question about the sources starts from. */
export interface Fleet {
  readonly roots: readonly Root[];
  /** The same roots as they were read, each with the clusters that it is sent to directly. */
  readonly sent: readonly SentRoot[];
  readonly skipped: readonly Skipped[];
  /** Undefined without an inventory. */
  readonly clusters: readonly Cluster[] | undefined;
  /** Every listed cluster, also those that `--clusters` leaves out. */
  readonly inventory: readonly Cluster[] | undefined;
  readonly destinations: readonly Destination[];
  /** Every deployer, whether or not it reaches a cluster. */
  readonly deployers: readonly Deployer[];
  readonly waivers: readonly Waiver[];
  /** Mistakes that belong to no root, such as those in `fleetward.yaml`. */
  readonly findings: readonly Finding[];
  /** For an answer about the whole fleet, which a gap in any root or destination may bear on. */
  readonly coverage: (dependsOn: readonly Extent[]) => Coverage;
}

/** A root's inputs, as positions spell them. */
export const inputsOf = oncePer((root: Root): readonly string[] =>
  [...root.inputs].map((path) => root.files.display(path)),
);

/** All that could make a feature needed. A root stands for an object of its kind. */
export function objectsIn({ roots, destinations }: Fleet): Pick<Sourced, "object">[] {
  const holders = [...roots, ...roots.flatMap(({ facts = [] }) => facts.map(rendered)), ...destinations];
  return [...roots.map(({ kind }) => ({ object: { kind } })), ...holders.flatMap(({ objects }) => objects)];
}

/** A root's path, with its environment where a file gives it one. */
export function labelOf({ path, environment }: Root): string {
  return environment?.file ? `${path} (${environment.name})` : path;
}
