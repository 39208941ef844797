// Edits to a policy itself. Its objects are compared where they arrive, and here only if they arrive nowhere.
import type { FieldChange } from "../../../core/field-diff.ts";
import { groupBy } from "../../../core/groups.ts";
import { describeObject, identityOf } from "../../../core/identity.ts";
import { within, type Sourced } from "../../../core/origin.ts";
import type { Placed } from "../../../model/placed.ts";
import { listAt, mapAt, sameValue, withField, type Path, type ValueMap } from "../../../core/value.ts";
import { ocmKindOf, qualifiedName } from "../../../apis/ocm/kinds.ts";
import { contentsOf } from "../../../apis/ocm/unwrap/unwrap.ts";
import type { Cause } from "../../../engine/diff/blame.ts";
import type { Draft } from "../../../engine/diff/draft.ts";
import { changedFields, sitesOfFields } from "../../../engine/diff/fields.ts";
import { presences, type Scene } from "../../../engine/diff/scene.ts";
import { both, type Both } from "../../../engine/diff/sides.ts";

/** What the other areas have seen of one policy. */
interface Sighting {
  /** It arrives at one place on both sides, where its objects are compared. */
  isCompared?: boolean;
  isMoved?: boolean;
  /** Its move from inform to enforce, or back, is reported. */
  isTurned?: boolean;
  /** It may arrive at places that only the hub knows. */
  isUndecided?: boolean;
  /** Where it arrives in the head. */
  readonly clusters: (readonly string[])[];
}

/** Several roots may each define a policy of one name. */
type Seen = (policy: { readonly root: string; readonly name: string }) => Sighting;

export function seenIn(scenes: readonly Scene[]): Seen {
  const sightings = new Map<string, Sighting>();
  const seen: Seen = ({ root, name }) => {
    const key = `${root}\n${name}`;
    return sightings.get(key) ?? (sightings.set(key, { clusters: [] }).get(key) as Sighting);
  };
  for (const { head, moves, clusters } of scenes) {
    for (const [name, { policy, presence }] of presences(head)) {
      seen(policy).clusters.push(clusters);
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

export function policyEdits(scene: Scene, seen: Seen): Draft[] {
  const isPolicy = ({ object, via }: Placed): boolean =>
    !via && /^(Configuration)?Policy$/.test(ocmKindOf(object) ?? "");
  return scene.pairs
    .filter(({ base, head }) => base.some(isPolicy) || head.some(isPolicy))
    .flatMap((pair) =>
      editOf(
        both((side) => pair[side].findLast(isPolicy)),
        scene,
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

function editOf(versions: Both<Placed | undefined>, scene: Scene, seen: Seen): Draft[] {
  const { object, root } = (versions.head ?? versions.base) as Placed;
  const name = ocmKindOf(object) === "Policy" ? qualifiedName(object) : identityOf(object).name;
  const sighting = seen({ root, name });
  const said =
    versions.head && versions.base
      ? describeEdit(versions as Both<Placed>, sighting)
      : describeLone(versions, sighting);
  if (!said) return [];
  const { side, sites, ...rest } = said;
  const at = scene.causeOf(
    side,
    sites.map(({ source, path }) => ({ source: { ...source, root }, path })),
  ) as Cause;
  const clusters = sighting.clusters.flat();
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

type Said = Pick<Draft, "effect" | "severity" | "message" | "fields"> & ReturnType<typeof sitesOfFields>;

function describeLone(
  versions: Both<Placed | undefined>,
  { isMoved, isCompared }: Sighting,
): Said | undefined {
  if (isMoved || isCompared) return undefined;
  const [effect, message] = versions.head
    ? (["gained", "is new, and reaches no cluster"] as const)
    : (["lost", "is removed, and reached no cluster"] as const);
  return { ...sitesOfFields(versions, []), effect, severity: "low", message };
}

function describeEdit(
  versions: Both<Placed>,
  { isCompared, isMoved, isTurned, isUndecided }: Sighting,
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
  const doubt = isUndecided
    ? "only the hub can decide where it goes"
    : edits.some(({ hasTemplates }) => hasTemplates) && "it uses templates";
  if (doubt)
    return {
      ...said,
      effect: "unknown",
      severity: "medium",
      message: `changes, and cannot be evaluated: ${doubt}`,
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
