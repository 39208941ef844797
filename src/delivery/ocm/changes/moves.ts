// Policies that enter or leave a place, or change between informing and enforcing there.
import { carrierOf } from "../../../apis/ocm/delivered.ts";
import type { PlacedPolicy } from "../../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { enforcedBy, hiddenIn } from "../../../apis/ocm/unwrap/stakes.ts";
import type { Extent } from "../../../core/extent.ts";
import { groupBy } from "../../../core/groups.ts";
import { describeObject, objectKey } from "../../../core/identity.ts";
import { counted, someOf } from "../../../core/words.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { Detail, RawChange } from "../../../model/diff/raw-change.ts";
import { reasonsOf } from "../../../model/diff/rollout.ts";
import { versionsPresent } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";
import { isLeftInPlace } from "./fates.ts";
import { policyMovesAt, type PolicyMove } from "./presence.ts";

type Said = Pick<RawChange, "effect" | "severity" | "message" | "details" | "hint">;

export function policyMoves(place: DestinationDiff): RawChange[] {
  const moves = policyMovesAt(place);
  if (moves.size === 0) return [];
  const byPolicy = (objects: readonly Placed[]): Map<string, Placed[]> =>
    groupBy(objects, ({ via }) => via?.name ?? "");
  const [arriving, pruned] = [byPolicy(place.head.objects), byPolicy(place.pruned)];
  const left = groupBy(place.leftovers.filter(isLeftInPlace), ({ placed }) => placed.via?.name ?? "");
  return [...moves.values()].flatMap((move) => {
    const { name, at } = move;
    const leftovers = left.get(name) ?? [];
    const staying = leftovers.map(({ placed }) => placed);
    const [sent = [], deleted = []] = [arriving.get(name), pruned.get(name)];
    const { details = [], ...said } = describe(move, sent, deleted);
    const kept = staying.length > 0 && said.effect !== "unknown" ? reasonsOf(leftovers) : undefined;
    const raw: RawChange = {
      area: "policy",
      subject: name,
      at,
      ...said,
      ...(said.effect === "unknown" && { mayHide: atStake(move) }),
      details: [...rerouting(move), ...details, ...listing("leaves in place", staying)],
      ...(kept && {
        effect: "retained",
        severity: "medium",
        hint: kept.hint,
        message: `${said.message}, with ${counted(staying.length, "object")} left in place`,
      }),
    };
    return [raw, ...templated(move, raw)];
  });
}

function atStake({ policy }: PolicyMove): Extent[] {
  return versionsPresent(policy).flatMap((version) => enforcedBy(version));
}

function describe(
  { name, base, head }: PolicyMove,
  sent: readonly Placed[],
  pruned: readonly Placed[],
): Said {
  const say = (
    effect: Said["effect"],
    severity: Said["severity"],
    text: string,
    details: Detail[] = [],
  ): Said => ({ effect, severity, message: `Policy ${name} ${text}`, details });
  if (head === "possible" || base === "possible") {
    const text = {
      possible: base === "absent" ? "may arrive" : "may leave",
      absent: "leaves, if it was there",
      inform: "informs, and may be new",
      enforce: "is enforced, and may be new",
    }[head];
    return say("unknown", "medium", `${text}: only the hub can decide its placement`, actions(sent));
  }
  if (head === "absent") {
    const isConditional = pruned.some(
      (placed) => carrierOf(placed)?.pruneObjectBehavior === "DeleteIfCreated",
    );
    const details = listing("pruning deletes", pruned).map((detail) => ({
      ...detail,
      assumption: isConditional ? "the policy created it" : undefined,
    }));
    return say("lost", base === "enforce" ? "medium" : "low", "leaves", details);
  }
  if (base === "absent")
    return say("gained", head === "enforce" ? "medium" : "low", `arrives, to ${head}`, actions(sent));
  return say(
    "changed",
    head === "enforce" ? "high" : "medium",
    `turns from ${base} to ${head}`,
    actions(sent),
  );
}

function actions(objects: readonly Placed[]): Detail[] {
  const verbOf = ({ intent, via }: Placed): string =>
    ({
      applied: "applies",
      expected: "expects",
      forbidden: via?.deletes ? "deletes" : "forbids",
    })[intent];
  return [...groupBy(objects, verbOf)].flatMap(([verb, same]) => listing(verb, same));
}

const PER_LINE = 3;

function listing(verb: string, objects: readonly Placed[]): Detail[] {
  const names = [...new Set(objects.map(({ object }) => describeObject(object)))];
  return Array.from({ length: Math.ceil(names.length / PER_LINE) }, (_, i) => ({
    message: `${verb} ${names.slice(i * PER_LINE, (i + 1) * PER_LINE).join(", ")}`,
  }));
}

function selectorsOf(policy: PlacedPolicy): string {
  return policy.isDisabled
    ? "disabled"
    : someOf([...new Set(policy.routes.map(({ selector }) => selector))]) || "not placed";
}

function rerouting({ policy: { base, head } }: PolicyMove): Detail[] {
  const [before, after] = [base && selectorsOf(base), head && selectorsOf(head)];
  return before && after && before !== after ? [{ message: `placement: ${before} -> ${after}` }] : [];
}

/** What templates make on a cluster is not among the objects above, or not as it will be. */
function templated({ name, policy, base, head }: PolicyMove, moved: RawChange): RawChange[] {
  const own = head === "absent" ? policy.base : policy.head;
  const isEnforced = base === "enforce" || head === "enforce";
  if (!isEnforced || !own || !contentsOf(own).some(({ gaps }) => gaps.length > 0)) return [];
  const message = `Policy ${name} enforces templates, so what it ${head === "enforce" ? "applies" : "leaves behind"} is not fully known`;
  return [
    {
      area: "policy",
      effect: "unknown",
      severity: "medium",
      subject: name,
      message,
      at: moved.at,
      mayHide: hiddenIn(own, "enforce"),
    },
  ];
}

/** The placements and bindings whose edits the moves already tell, by `objectKey`. */
export function explainedByMoves(places: readonly DestinationDiff[]): Set<string> {
  const policies = places.flatMap((place) =>
    [...policyMovesAt(place).values()].flatMap(({ policy }) => Object.values(policy)),
  );
  const routes = policies.flatMap((policy) => policy?.routes ?? []);
  return new Set(
    routes.flatMap(({ binding, placement }) =>
      [binding, placement ?? binding].map(({ object }) => objectKey(object)),
    ),
  );
}
