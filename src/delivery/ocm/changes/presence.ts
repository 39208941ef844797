// Which policies come and go at a place, and why.
import { carrierOf, deliveriesAt, policiesOf, possibleAt } from "../../../apis/ocm/delivered.ts";
import { OCM, ocmKindOf } from "../../../apis/ocm/kinds.ts";
import type { PlacedPolicy } from "../../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../../core/identity.ts";
import type { Sourced } from "../../../core/origin.ts";
import { stringAt, type Path } from "../../../core/value.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { MatchedDestination, Move } from "../../../model/diff/rollout.ts";
import { both, linesOf, on, type Blame, type Both, type SidePosition } from "../../../model/diff/sides.ts";
import type { Destination, Fleet } from "../../../model/fleet.ts";

/** `possible`: only the hub can tell whether it arrives. */
type Presence = "absent" | "possible" | "inform" | "enforce";

/** A policy whose presence at a place is not the same on both sides. */
export interface PolicyMove extends Move, Both<Presence> {
  readonly name: string;
  /** As each side defines it, whether or not it arrives. */
  readonly policy: Both<PlacedPolicy | undefined>;
}

/** By the policy's name. */
export function policyMovesAt({ moves }: DestinationDiff): ReadonlyMap<string, PolicyMove> {
  return (moves.get(OCM) ?? new Map()) as ReadonlyMap<string, PolicyMove>;
}

export function moveFinder(
  fleets: Both<Fleet>,
  blame: Blame,
): (place: MatchedDestination) => Map<string, PolicyMove> {
  const defined = both(
    (side) => new Map(policiesOf(fleets[side]).map((policy) => [`${policy.root}\n${policy.name}`, policy])),
  );
  return (place) => {
    const present = both((side) => presences(place[side]));
    const moves = new Map<string, PolicyMove>();
    for (const [name, { policy: seen }] of [...present.base, ...present.head]) {
      const states = both((side) => present[side].get(name)?.presence ?? "absent");
      if (states.base === states.head || moves.has(name)) continue;
      const policy = both(
        (side) => present[side].get(name)?.policy ?? defined[side].get(`${seen.root}\n${name}`),
      );
      moves.set(name, { ...states, name, policy, at: causeOfMove(policy, place, blame) });
    }
    return moves;
  };
}

export function presences(
  destination: Destination,
): Map<string, { policy: PlacedPolicy; presence: Presence }> {
  const bare = destination.objects
    .filter((placed) => !carrierOf(placed) && ocmKindOf(placed.object) === "ConfigurationPolicy")
    .map((source) => ({
      policy: {
        ...source,
        deliverer: OCM,
        name: identityOf(source.object).name,
        isDisabled: false,
        routes: [],
      },
      remediationAction: undefined,
    }));
  const found = new Map<string, { policy: PlacedPolicy; presence: Presence }>();
  for (const { policy } of possibleAt(destination)) found.set(policy.name, { policy, presence: "possible" });
  for (const { policy, remediationAction } of [...deliveriesAt(destination), ...bare])
    found.set(policy.name, {
      policy,
      presence: remediationAction ?? (enforces(policy) ? "enforce" : "inform"),
    });
  return found;
}

function enforces(policy: Sourced): boolean {
  return contentsOf(policy).some(({ object }) =>
    /^enforce$|\{\{/i.test(stringAt(object, "spec", "remediationAction") ?? ""),
  );
}

const DECIDING: readonly Path[] = [
  ["spec", "remediationAction"],
  ["spec", "disabled"],
  ["metadata", "name"],
];

function causeOfMove(policy: PolicyMove["policy"], place: MatchedDestination, blame: Blame): SidePosition {
  const side = policy.head ? "head" : "base";
  const own = policy[side] as PlacedPolicy;
  const name = on(side, own.origin(["metadata", "name"]));
  if (!policy.base || !policy.head)
    return blame.changedInputs(own.root).length > 0 ? name : (blame.inConfig([own.root]) ?? name);
  const suspects = (["head", "base"] as const).flatMap((each) => {
    const version = policy[each] as PlacedPolicy;
    return [
      ...version.routes.flatMap(({ placement }) => (placement ? [linesOf(each, placement, ["spec"])] : [])),
      ...DECIDING.map((path) => linesOf(each, version, path)),
      ...contentsOf(version).map((template) => linesOf(each, template, ["spec", "remediationAction"])),
      ...version.routes.map(({ binding }) => linesOf(each, binding)),
    ];
  });
  return blame.cause(suspects, own.root, blame.inConfig(place.clusters) ?? name);
}
