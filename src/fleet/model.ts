import type { Finding } from "../core/finding.ts";
import type { Placed } from "../core/placed.ts";
import type { Rendered } from "../core/rendered.ts";
import type { Labels } from "../core/selector.ts";
import type { RenderContext } from "./context.ts";

export type RootKind =
  | "kustomization"
  | "generator"
  | "kpt"
  | "terraform"
  | "access"
  | "pass-store"
  | "manifests";

/** A source that nothing else includes, and what it gave. */
export interface Root extends Rendered {
  /** Relative to the working directory, with `/`. */
  readonly path: string;
  readonly kind: RootKind;
  readonly status: "complete" | "partial" | "failed";
  /** Why it is not complete. */
  readonly reasons: readonly string[];
  /** For analyses that read more than objects, as in a pass store. */
  readonly context: RenderContext;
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
  /** Empty without an inventory. */
  readonly clusters: readonly string[];
  readonly objects: readonly Placed[];
  /** False when something that may be sent here is unknown, so that absence proves nothing. */
  readonly isComplete: boolean;
}

/** What every question about the sources starts from. */
export interface Fleet {
  readonly roots: readonly Root[];
  readonly skipped: readonly { readonly reason: string; readonly files: readonly string[] }[];
  /** Undefined without an inventory. */
  readonly clusters: readonly Cluster[] | undefined;
  readonly destinations: readonly Destination[];
  /** Mistakes that belong to no root, such as those in `fleetward.yaml`. */
  readonly findings: readonly Finding[];
}
