import { ocmKindOf } from "../../../apis/ocm/kinds.ts";
import type { PlacedPolicy } from "../../../apis/ocm/placement/model.ts";
import { contentsOf, type PolicyTemplate } from "../../../apis/ocm/unwrap/contents.ts";
import type { Placed } from "../../../model/placed.ts";

/** What one destination is sent. */
export interface Received {
  readonly objects: readonly Placed[];
  readonly policies: readonly PlacedPolicy[];
  /** The policies of the fleet that certainly do not come here. Empty without an inventory. */
  readonly elsewhere: readonly PlacedPolicy[];
}

export interface SentTemplate extends PolicyTemplate {
  readonly root: string;
  /** Undefined for a bare ConfigurationPolicy. */
  readonly policy: PlacedPolicy | undefined;
}

export function sentTemplatesIn({
  objects,
  policies,
}: Pick<Received, "objects" | "policies">): SentTemplate[] {
  const bare = objects.filter(({ object, via }) => !via && ocmKindOf(object) === "ConfigurationPolicy");
  return [
    ...policies.flatMap((policy) =>
      contentsOf(policy).map((template) => ({ ...template, policy, root: policy.root })),
    ),
    ...bare.flatMap((source) =>
      contentsOf(source).map((template) => ({ ...template, policy: undefined, root: source.root })),
    ),
  ];
}
