// Edits to a policy itself. Its objects are compared where they arrive, and here only if they arrive nowhere.
import { carrierOf } from "../../../apis/ocm/delivered.ts";
import { ocmKindOf } from "../../../apis/ocm/kinds.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/contents.ts";
import { enforcedBy, hiddenIn, strongestAction } from "../../../apis/ocm/unwrap/stakes.ts";
import type { FieldChange } from "../../../core/field-diff.ts";
import { groupBy } from "../../../core/groups.ts";
import { describeObject, identityOf, qualifiedNameOf } from "../../../core/identity.ts";
import { within, type Sourced } from "../../../core/origin.ts";
import { listAt, mapAt, sameValue, withField, type Path, type ValueMap } from "../../../core/value.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import { changedFields, sitesOfFields } from "../../../model/diff/fields.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { both, versionsPresent, type Both, type SidePosition } from "../../../model/diff/sides.ts";
import type { Placed } from "../../../model/placed.ts";
import { policyMovesAt, presences } from "./presence.ts";

/** What the other areas have seen of one policy. */
interface PolicyStatus {
  /** It arrives at one place on both sides, where its objects are compared. */
  isCompared?: boolean;
  isMoved?: boolean;
  /** Its move from inform to enforce, or back, is reported. */
  isTurned?: boolean;
  /** It may arrive at places that only the hub knows. */
  isUndecided?: boolean;
  /** A binding or its own setting enforces it somewhere. */
  action?: "enforce";
  /** Where it arrives in the head. */
  readonly clusters: (readonly string[])[];
}

/** Several roots may each define a policy of one name. */
type Seen = (policy: { readonly root: string; readonly name: string }) => PolicyStatus;

export function seenIn(places: readonly DestinationDiff[]): Seen {
  const statuses = new Map<string, PolicyStatus>();
  const seen: Seen = ({ root, name }) => {
    const key = `${root}\n${name}`;
    return statuses.get(key) ?? (statuses.set(key, { clusters: [] }).get(key) as PolicyStatus);
  };
  for (const place of places) {
    const [{ head, clusters }, moves] = [place, policyMovesAt(place)];
    for (const [name, { policy, presence }] of presences(head)) {
      seen(policy).clusters.push(clusters);
      if (strongestAction(policy) === "enforce") seen(policy).action = "enforce";
      if (presence === "possible") seen(policy).isUndecided = true;
      else if (!moves.has(name)) seen(policy).isCompared = true;
    }
    for (const move of moves.values()) {
      const isTurned = [move.base, move.head].every(
        (presence) => presence === "inform" || presence === "enforce",
      );
      for (const policy of Object.values(move.policy).filter((each) => each !== undefined))
        Object.assign(seen(policy), { isMoved: true }, isTurned && { isTurned });
    }
  }
  return seen;
}

export function policyEdits(place: DestinationDiff, seen: Seen): RawChange[] {
  const isPolicy = (placed: Placed): boolean =>
    !carrierOf(placed) && /^(Configuration)?Policy$/.test(ocmKindOf(placed.object) ?? "");
  return place.pairs
    .filter(({ base, head }) => base.some(isPolicy) || head.some(isPolicy))
    .flatMap((pair) =>
      editOf(
        both((side) => pair[side].findLast(isPolicy)),
        place,
        seen,
      ),
    );
}

/** A part of a policy, without the parts inside it. */
interface Part extends Sourced {
  /** Leads to it by names, which outlast a reordering. */
  readonly trail: Path;
  readonly hasTemplates: boolean;
  /** An entry of `object-templates`, without its object. */
  readonly isEntry?: boolean;
}

function partsOf(policy: Sourced, withObjects: boolean): Part[] {
  const isBare = ocmKindOf(policy.object) !== "Policy";
  const wrappers = listAt(policy.object, "spec", "policy-templates");
  const templates = contentsOf(policy).flatMap((template, index): Part[] => {
    const { object, origin, entries, hasTemplates } = template;
    const trail = isBare ? [] : [describeObject(object)];
    const lists = entries.length > 0 ? ["object-templates", "object-templates-raw"] : [];
    const shell = lists.reduce((rest, key) => withField(rest, ["spec", key], undefined), object);
    const isObject = ocmKindOf(object) !== "ConfigurationPolicy";
    const wrapper = withField(mapAt(wrappers[index]), ["objectDefinition"], undefined);
    return [
      {
        object: wrapper,
        origin: within(policy.origin, "spec", "policy-templates", index),
        trail: [...trail, "entry"],
        hasTemplates: false,
      },
      ...(isObject && !withObjects
        ? []
        : [{ object: shell, origin, trail, hasTemplates: hasTemplates && entries.length === 0 }]),
      ...entries.map((entry) => ({
        ...entry,
        object: withObjects ? entry.object : withField(entry.object, ["objectDefinition"], undefined),
        trail: [...trail, describeObject(mapAt(entry.object, "objectDefinition"))],
        hasTemplates: withObjects && entry.hasTemplates,
        isEntry: !withObjects,
      })),
    ];
  });
  const own: ValueMap = withField(policy.object, ["spec", "policy-templates"], undefined);
  return isBare
    ? templates
    : [{ object: own, origin: policy.origin, trail: [], hasTemplates: false }, ...templates];
}

function editOf(versions: Both<Placed | undefined>, place: DestinationDiff, seen: Seen): RawChange[] {
  const { object, root } = (versions.head ?? versions.base) as Placed;
  const name = ocmKindOf(object) === "Policy" ? qualifiedNameOf(object) : identityOf(object).name;
  const status = seen({ root, name });
  const said =
    versions.head && versions.base
      ? describeEdit(versions as Both<Placed>, status)
      : describeLone(versions, status);
  if (!said) return [];
  const { side, sites, ...rest } = said;
  const at = place.causeOf(
    side,
    sites.map(({ source, path }) => ({ source: { ...source, root }, path })),
  ) as SidePosition;
  const clusters = status.clusters.flat();
  return [
    {
      ...rest,
      area: "policy",
      subject: name,
      message: `Policy ${name} ${rest.message}`,
      at,
      ...(clusters.length > 0 && { clusters }),
    },
  ];
}

type Said = Pick<RawChange, "effect" | "severity" | "message" | "fields" | "mayHide"> &
  ReturnType<typeof sitesOfFields>;

function describeLone(
  versions: Both<Placed | undefined>,
  { isMoved, isCompared }: PolicyStatus,
): Said | undefined {
  if (isMoved || isCompared) return undefined;
  const [effect, message] = versions.head
    ? (["gained", "is new, and reaches no cluster"] as const)
    : (["lost", "is removed, and reached no cluster"] as const);
  return { ...sitesOfFields(versions, []), effect, severity: "low", message };
}

function describeEdit(
  versions: Both<Placed>,
  { isCompared, isMoved, isTurned, isUndecided, action }: PolicyStatus,
): Said | undefined {
  const edits = editsBetween(
    both((side) => partsOf(versions[side], !isCompared || isUndecided === true)),
    [...(isTurned ? ["spec.remediationAction"] : []), ...(isMoved ? ["spec.disabled"] : [])],
  );
  const [first] = edits;
  if (!first) return undefined;
  const fields = edits.flatMap(({ trail, fields: own }) =>
    own.map((field) => ({ ...field, path: [...trail, ...field.path] })),
  );
  const said = { ...sitesOfFields(first.versions, first.fields), fields };
  const why = isUndecided
    ? "only the hub can decide where it goes"
    : edits.some(({ hasTemplates }) => hasTemplates) && "it uses templates";
  if (why)
    return {
      ...said,
      effect: "unknown",
      severity: "medium",
      mayHide: versionsPresent(versions).flatMap((version) =>
        (isUndecided ? enforcedBy : hiddenIn)(version, action),
      ),
      message: `changes, and cannot be evaluated: ${why}`,
    };
  const isWeighty = fields.some(({ path }) => WEIGHTY.test(path.join(".")));
  return { ...said, effect: "changed", severity: isWeighty ? "medium" : "low", message: "changes" };
}

const WEIGHTY =
  /\b(remediationAction|complianceType|pruneObjectBehavior|namespaceSelector|objectSelector|disabled)\b/;

interface Edit extends Pick<Part, "trail" | "hasTemplates"> {
  readonly versions: Both<Part | undefined>;
  readonly fields: readonly FieldChange[];
}

/** `told` holds the fields whose edits the moves report. */
function editsBetween(parts: Both<readonly Part[]>, told: readonly string[]): Edit[] {
  const byTrail = both((side) => groupBy(parts[side], ({ trail }) => trail.join("\n")));
  return [...new Set([...byTrail.head.keys(), ...byTrail.base.keys()])].flatMap((key) => {
    const alike = both((side) => byTrail[side].get(key) ?? []);
    return Array.from({ length: Math.max(alike.base.length, alike.head.length) }, (_, i) =>
      both((side) => alike[side][i]),
    ).flatMap((versions) => {
      const { base, head } = versions;
      const part = (head ?? base) as Part;
      const isLone = !base || !head;
      // An object that joins or leaves a policy is reported where it arrives.
      if (sameValue(base?.object, head?.object) || (isLone && part.isEntry)) return [];
      const fields = changedFields(versions).filter(({ path }) => !told.includes(path.join(".")));
      return fields.length > 0
        ? {
            trail: part.trail,
            hasTemplates: [base, head].some((each) => each?.hasTemplates),
            versions,
            fields,
          }
        : [];
    });
  });
}
