import type { Finding } from "../core/finding.ts";
import type { Origin } from "../core/origin.ts";
import type { Placed } from "./placed.ts";
import type { Rendered } from "./rendered.ts";
import type { Labels } from "../core/selector.ts";
import type { Delivery, PlacedPolicy } from "../apis/ocm/placement/model.ts";
import type { AccessModel } from "../apis/rbac/access-model.ts";
import type { RenderContext } from "./context.ts";

export type RootKind =
  | "kustomization"
  | "generator"
  | "kpt"
  | "terraform"
  | "access"
  | "pass-store"
  | "manifests"
  /** What a live or saved cluster holds. */
  | "cluster";

/** A source that nothing else includes, and what it gave. */
export interface Root extends Rendered {
  /** Relative to the working directory, with `/`. */
  readonly path: string;
  /** The same path, absolute. */
  readonly location: string;
  readonly kind: RootKind;
  /** An error makes it `failed`, and an unknown `partial`. Either keeps the objects that could be read. */
  readonly status: "complete" | "partial" | "failed";
  /** Why it is not complete. */
  readonly reasons: readonly string[];
  /** For analyses that read more than objects, as in a pass store. */
  readonly context: RenderContext;
  /**
   * The absolute paths that rendering read, listed or looked for in vain, with and without symbolic links
   * resolved. While none changes, and no listed folder gains or loses a name, neither does the root.
   */
  readonly inputs: ReadonlySet<string>;
}

export interface Cluster {
  readonly name: string;
  readonly labels: Labels;
  /** The kubeconfig context that reaches it. */
  readonly kubeContext: string;
}

/**
 * Objects that end up together, and so are analysed together. With an inventory that is a group of
 * clusters with identical content. Without one it is a root, or what a root's policies send to one selector.
 */
export interface Destination {
  /** For messages: `prod-1 and 11 more`, or `policies/prod (env=staging)`. */
  readonly label: string;
  /** Empty without an inventory, and for what reaches no cluster but still wants reviewing. */
  readonly clusters: readonly string[];
  readonly objects: readonly Placed[];
  /** False when something that may be sent here is unknown, so that absence proves nothing. */
  readonly isComplete: boolean;
  /** The policies that arrive here, each with its effective remediation. */
  readonly deliveries: readonly Delivery[];
  /** The policies that may arrive too, by a placement that cannot be decided. Their objects are left out. */
  readonly possible: readonly Delivery[];
  /** Why it is not complete: the errors and unknowns that bear on it. */
  readonly gaps: readonly Finding[];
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
}

/** What every question about the sources starts from. */
export interface Fleet {
  readonly roots: readonly Root[];
  /** The same roots as they were read, each with the clusters that it is sent to directly. */
  readonly sent: readonly { readonly root: Root; readonly to: ReadonlySet<string> | undefined }[];
  readonly skipped: readonly Skipped[];
  /** Undefined without an inventory. */
  readonly clusters: readonly Cluster[] | undefined;
  /** Every listed cluster, also those that `--clusters` leaves out. */
  readonly inventory: readonly Cluster[] | undefined;
  readonly destinations: readonly Destination[];
  /** Every Policy, placed or not, with the selectors that place it. */
  readonly policies: readonly PlacedPolicy[];
  readonly waivers: readonly Waiver[];
  /** The access files among the sources, with their users and accounts. */
  readonly accessModels: readonly AccessModel[];
  /** Mistakes that belong to no root, such as those in `fleetward.yaml`. */
  readonly findings: readonly Finding[];
}
