// Without an inventory each root is reviewed on its own, yet teams keep shared roles in one folder and
// bindings in others. Left alone, those bindings would seem to grant nothing.
import { append } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import type { Placed } from "../../model/placed.ts";
import { labelsOf } from "../../core/selector.ts";
import { sameValue, valueAt, type Value, type ValueMap } from "../../core/value.ts";
import { roleKey, type RoleName } from "./model.ts";
import { readRoleRef, readSubjects } from "./read.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";

const LENT_KINDS = new Set(["ClusterRole", "Role", "ServiceAccount"]);

const EXTENSIBLE = ["view", "edit", "admin"].map((name) =>
  roleKey({ kind: "ClusterRole", namespace: "", name }),
);
const AGGREGATE_TO = "rbac.authorization.k8s.io/aggregate-to-";

const lendableIn = oncePer(indexLendable);
/** The paths of the roots that are folders of plain manifests. */
export const looseFoldersIn = oncePer(
  ({ roots }: Fleet) => new Set(roots.filter(({ kind }) => kind === "manifests").map(({ path }) => path)),
);

/** The keys of the ClusterRoles by which folders of plain manifests add to the built-in roles. */
const extensionsIn = oncePer((fleet: Fleet): string[] => {
  const isExtension = ({ object, root }: Placed): boolean =>
    object.kind === "ClusterRole" &&
    looseFoldersIn(fleet).has(root) &&
    Object.keys(labelsOf(object)).some((key) => key.startsWith(AGGREGATE_TO));
  return [...lendableIn(fleet)].filter(([, all]) => all.some(isExtension)).map(([key]) => key);
});

/**
 * The roles and accounts that a destination's bindings name and only other roots define. One that those
 * roots define in different ways comes as `expected`: it exists, but what it grants is not known.
 */
export function borrowedBy({ objects }: Pick<Destination, "objects">, fleet: Fleet): readonly Placed[] {
  return fleet.clusters || fleet.roots.length < 2 ? [] : borrowerIn(fleet)(objects);
}

/** `diff` asks, and then the `check` of each side asks again. */
const borrowerIn = oncePer((fleet: Fleet) => oncePer((objects: readonly Placed[]) => borrow(objects, fleet)));

function borrow(objects: readonly Placed[], fleet: Fleet): Placed[] {
  const defined = lendableIn(fleet);
  const own = new Set(objects);
  // Two overlays that share a namespace's name are more likely two environments than two halves of one.
  const mayLend = ({ object, root }: Placed): boolean =>
    object.kind === "ClusterRole" || looseFoldersIn(fleet).has(root);
  const lend = (key: string): Placed[] => {
    const all = defined.get(key) ?? [];
    const [first, ...others] = all.some((one) => own.has(one)) ? [] : all.filter(mayLend);
    if (!first) return [];
    const isAgreed = others.every(({ object }) =>
      sameValue(grantingPart(object), grantingPart(first.object)),
    );
    return [isAgreed ? first : { ...first, intent: "expected" }];
  };
  const wanted = new Set(objects.filter(isDirect).flatMap(namesIn).map(roleKey));
  const extensions = EXTENSIBLE.some((key) => wanted.has(key)) ? extensionsIn(fleet) : [];
  const named = [...new Set([...wanted, ...extensions])].flatMap(lend);
  // An aggregating role is empty without the labelled roles beside it.
  const homes = new Set(
    named
      .filter(({ object, intent }) => object.aggregationRule && intent === "applied")
      .map(({ root }) => root),
  );
  const feeders = (homes.size > 0 ? [...defined.values()] : [])
    .filter((all) => !all.some((one) => own.has(one)))
    .flatMap((all) => all.filter((one) => homes.has(one.root) && mayFeed(one)));
  return [...new Set([...named, ...feeders])];
}

function grantingPart({ rules = null, aggregationRule = null }: ValueMap): Value {
  return [rules, aggregationRule];
}

function mayFeed({ object }: Placed): boolean {
  return object.kind === "ClusterRole" && valueAt(object, "metadata", "labels") !== undefined;
}

function isDirect({ via }: Placed): boolean {
  return via === undefined;
}

function indexLendable({ destinations }: Fleet): Map<string, Placed[]> {
  const index = new Map<string, Placed[]>();
  for (const placed of destinations.flatMap(({ objects }) => objects)) {
    if (!isDirect(placed) || !LENT_KINDS.has(placed.object.kind as string)) continue;
    const { kind, namespace, name } = identityOf(placed.object);
    append(
      index,
      roleKey({ kind, name, namespace: kind === "ClusterRole" ? "" : namespace || "default" }),
      placed,
    );
  }
  return index;
}

function namesIn({ object }: Placed): RoleName[] {
  if (object.kind !== "RoleBinding" && object.kind !== "ClusterRoleBinding") return [];
  const scope = identityOf(object).namespace || "default";
  const role = readRoleRef(object, scope);
  return [...(role ? [role] : []), ...readSubjects(object, scope, undefined).map(({ subject }) => subject)];
}
