import { tidyFindings, type Finding } from "../../core/finding.ts";
import { oncePer } from "../../core/memo.ts";
import type { Placed } from "../../model/placed.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import type { Delivery, HubObject, PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { unwrap } from "../../apis/ocm/unwrap/unwrap.ts";
import { orNothing } from "../discover/repository.ts";
import type { Destination, Root } from "../../model/fleet.ts";

export interface Placing {
  readonly destinations: readonly Destination[];
  readonly policies: readonly PlacedPolicy[];
}

interface Contents {
  readonly label: string;
  readonly clusters?: readonly string[];
  /** The roots that are sent here directly. */
  readonly roots?: readonly Root[];
  readonly deliveries?: readonly Delivery[];
  readonly possible?: readonly Delivery[];
  readonly gaps?: readonly Finding[];
  /** Set where other things may arrive although nothing is wrong. */
  readonly isPart?: boolean;
}

/** The same values at every destination, so that a caller can tell that it has seen one. */
const directObjects = oncePer((root: Root): readonly Placed[] =>
  root.objects.map(({ object, origin }) => ({ object, origin, intent: "applied", root: root.path })),
);

export function destinationOf({
  label,
  clusters = [],
  roots = [],
  deliveries = [],
  possible = [],
  ...rest
}: Contents): Destination {
  const unwrapped = unwrap(roots.flatMap(directObjects), deliveries);
  const gaps = tidyFindings([...(rest.gaps ?? []), ...roots.flatMap(gapsOf), ...unwrapped.gaps]);
  const isComplete = gaps.length === 0 && !rest.isPart;
  return { label, clusters, objects: unwrapped.objects, deliveries, possible, gaps, isComplete };
}

export function gapsOf({ findings, unknowns }: Root): Finding[] {
  return [...findings.filter(({ severity }) => severity === "error"), ...unknowns];
}

export function hubObjects(root: Root): HubObject[] {
  return directObjects(root).filter(({ object }) => ocmKindOf(object) !== undefined);
}

/** Whether the part of a root that could not be read may hold policies, which could go to any cluster. */
export function mayHidePolicies(root: Root): boolean {
  if (root.status === "complete") return false;
  const mentionsHub = (path: string): boolean =>
    orNothing(() => root.context.files.read(path).text)?.includes("open-cluster-management.io") ?? false;
  return root.kind === "generator" || hubObjects(root).length > 0 || [...root.inputs].some(mentionsHub);
}

/** A disabled policy is reviewed like any other, but does nothing. */
export function dormant(policy: PlacedPolicy): Delivery {
  return { policy, remediationAction: "inform" };
}
