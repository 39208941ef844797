import type { ManagedCluster, PlacedPolicy } from "../../../apis/ocm/placement/model.ts";
import { describeIdentity, identityOf } from "../../../core/identity.ts";
import type { Position } from "../../../core/origin.ts";
import { didYouMean } from "../../../core/suggest.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { Placed } from "../../../model/placed.ts";
import type { Violation } from "../../../model/rule.ts";

/** The policies, sets, placements and bindings that are applied together. */
export interface Hub {
  readonly objects: readonly Placed[];
  readonly policies: readonly PlacedPolicy[];
  /** Undefined when placement was not decided against an inventory. */
  readonly inventory: readonly ManagedCluster[] | undefined;
  /** False when what seems absent may be in a part that is unknown, or be made at run time. */
  readonly isComplete: boolean;
  /** The `hubReferenceTo` of everything that may be on this hub, also from other roots and from inside policies. */
  readonly known: ReadonlySet<string>;
  /** The `hubReferenceTo` of each Policy that some binding in the sources places. */
  readonly bound: ReadonlySet<string>;
  /** Whether a selector's key stands at this place, and nothing has been said about it yet. */
  readonly isWrittenSelector: (at: Position, root: string) => boolean;
}

export function reference(kind: string, namespace: string, name: string): string {
  return describeIdentity({ kind, namespace, name });
}

export function hubReferenceTo(object: ValueMap): string {
  return describeIdentity(identityOf(object));
}

/** The hint and weight for a reference to something that is not there; undefined if it is, or may be. */
export function absence(
  { known, isComplete }: Hub,
  kind: string,
  namespace: string,
  name: string,
): Pick<Violation, "hint" | "severity"> | undefined {
  const wanted = reference(kind, namespace, name);
  // An object without a namespace gets one from whatever applies it.
  if (!name || wanted.includes("{{") || known.has(wanted) || known.has(reference(kind, "", name)))
    return undefined;
  const ofKind = [...known].filter((other) => other.startsWith(`${kind} `));
  const namesake = ofKind.find((other) => other.endsWith(`/${name}`));
  if (namesake && !namespace) return undefined;
  const prefix = reference(kind, namespace, "");
  const neighbours = ofKind
    .filter((other) => other.startsWith(prefix))
    .map((other) => other.slice(prefix.length));
  return {
    hint: namesake
      ? `there is a ${namesake}: check the namespace`
      : didYouMean(name, neighbours, "correct the name, or add it to the sources"),
    severity: isComplete ? "error" : "warning",
  };
}
