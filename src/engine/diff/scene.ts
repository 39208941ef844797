// One place, with what every area needs to know of it: which policies come and go, and why.
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Placed } from "../../model/placed.ts";
import { stringAt, type Path } from "../../core/value.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import type { PlacedPolicy } from "../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import { linesOf, on, type Blame, type Cause } from "./blame.ts";
import type { Place } from "./places.ts";
import { rollOut, type Rollout } from "./rollout.ts";
import { both, opposite, type Both, type SideName } from "./sides.ts";

/** `possible`: only the hub can tell whether it arrives. */
type Presence = "absent" | "possible" | "inform" | "enforce";

/** A policy whose presence at a place is not the same on both sides. */
export interface Move extends Both<Presence> {
  readonly name: string;
  /** As each side defines it, whether or not it arrives. */
  readonly policy: Both<PlacedPolicy | undefined>;
  readonly at: Cause;
}

export interface Scene extends Rollout {
  /** By the policy's name. */
  readonly moves: ReadonlyMap<string, Move>;
  /** The line that makes these fields differ here: their policy's placement, the config, or one of themselves. */
  causeOf(
    side: SideName,
    sites: readonly { readonly source: Sourced; readonly path: Path }[],
  ): Cause | undefined;
}

export function sceneMaker(fleets: Both<Fleet>, blame: Blame): (place: Place) => Scene {
  const defined = both(
    (side) => new Map(fleets[side].policies.map((policy) => [`${policy.root}\n${policy.name}`, policy])),
  );
  return (place) => {
    const present = both((side) => presences(place[side]));
    const moves = new Map<string, Move>();
    for (const [name, { policy: seen }] of [...present.base, ...present.head]) {
      const states = both((side) => present[side].get(name)?.presence ?? "absent");
      if (states.base === states.head || moves.has(name)) continue;
      const policy = both(
        (side) => present[side].get(name)?.policy ?? defined[side].get(`${seen.root}\n${name}`),
      );
      moves.set(name, { ...states, name, policy, at: causeOfMove(policy, place, blame) });
    }
    const sent = both((side) => new Set(place[side].objects.map(({ root }) => root)));
    const causeOf: Scene["causeOf"] = (side, sites) => {
      const sources = sites.map(({ source }) => source as Placed);
      const [first] = sites;
      if (!first) return undefined;
      const moved = sources.map(({ via }) => moves.get(via?.policy ?? "")).find(Boolean);
      const root = sources.find((source) => !source.via && !sent[opposite(side)].has(source.root))?.root;
      const redirected = root === undefined ? undefined : blame.inConfig([...place.clusters, root]);
      const suspects = sites.map(({ source, path }) => linesOf(side, source, path));
      return (
        moved?.at ??
        redirected ??
        blame.cause(suspects, (first.source as Placed).root, on(side, first.source.origin(first.path)))
      );
    };
    return { ...rollOut(place), moves, causeOf };
  };
}

export function presences({
  deliveries,
  possible,
  objects,
}: Destination): Map<string, { policy: PlacedPolicy; presence: Presence }> {
  const bare = objects
    .filter(({ object, via }) => !via && ocmKindOf(object) === "ConfigurationPolicy")
    .map((source) => ({
      policy: { ...source, name: identityOf(source.object).name, isDisabled: false, routes: [] },
      remediationAction: undefined,
    }));
  const found = new Map<string, { policy: PlacedPolicy; presence: Presence }>();
  for (const { policy } of possible) found.set(policy.name, { policy, presence: "possible" });
  for (const { policy, remediationAction } of [...deliveries, ...bare])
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

function causeOfMove(policy: Move["policy"], place: Place, blame: Blame): Cause {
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
