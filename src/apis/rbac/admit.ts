// Decides which of the sources' objects reach the authorizer, and says why the others do not.
import { extentOf } from "../../core/extent.ts";
import { identityOf, type Identity } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import { stringAt, valueAt, type Path, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import { isFragment, type Placed } from "../../model/placed.ts";
import { looksTemplated, type RbacDefect, type RoleName } from "./model.ts";
import { templatesIn } from "./read.ts";
import { GRANTORS, OPENSHIFT_GROUP } from "./reads.ts";
import { faultsOf } from "./validate.ts";

const KINDS = new Set(["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"]);

const DECIDING_FIELDS: readonly Path[] = [
  ["metadata", "name"],
  ["metadata", "namespace"],
  ["rules"],
  ["aggregationRule"],
  ["roleRef"],
  ["subjects"],
];

/** One object reaches many destinations, and both sides of a diff. */
const faultsIn = oncePer((object: ValueMap) => [...faultsOf(object)]);

/** The name under which a cluster stores a role or binding; undefined for other objects. */
export function storedName(placed: Placed): RoleName | undefined {
  if (!KINDS.has(placed.object.kind as string)) return undefined;
  const { group, kind, namespace, name } = identityOf(placed.object);
  if (group !== RBAC_GROUP) return undefined;
  return { kind, name, namespace: kind.startsWith("Cluster") ? "" : namespace || "default" };
}

/** What keeps an applied object from counting in full, and whether any of it counts. */
export function admit(source: Placed): { readonly gaps: readonly RbacDefect[]; readonly counts: boolean } {
  const { object } = source;
  if (!KINDS.has(object.kind as string)) return { gaps: carriedGaps(source), counts: false };
  const identity = identityOf(object);
  if (identity.group !== RBAC_GROUP && identity.group !== OPENSHIFT_GROUP) return { gaps: [], counts: false };
  const unplaced = whyUnplaced(source, identity);
  if (unplaced) {
    const cause = identity.group === RBAC_GROUP ? "undecided" : "unsupported";
    const gap = { cause, mayHide: [{ group: RBAC_GROUP, kind: identity.kind }] } as const;
    return { gaps: [{ kind: "unknown", source, ...unplaced, gap }], counts: false };
  }
  const gaps: RbacDefect[] = [];
  for (const { isOmission, ...fault } of faultsIn(object))
    gaps.push({ kind: isOmission && isFragment(source) ? "incomplete" : "rejected", source, ...fault });
  const counts = gaps.every(({ kind }) => kind !== "rejected");
  const [path, ...others] = templatedFields(object);
  if (path) {
    const hint = "audit a cluster to see what it becomes";
    // With its name or namespace in question, it may be any object of its kind.
    const isNamed = ![identity.name, identity.namespace].some(looksTemplated);
    const mayHide = isNamed
      ? [path, ...others].map((each) => extentOf(object, each))
      : [{ group: RBAC_GROUP, kind: identity.kind }];
    const gap = { cause: "template", mayHide } as const;
    gaps.push({ kind: "unknown", source, path, message: "a template decides part of it", hint, gap });
  }
  return { gaps, counts };
}

function carriedGaps(source: Placed): RbacDefect[] {
  const { object } = source;
  const kind = stringAt(object, "kind") ?? "";
  const path = GRANTORS.get(kind);
  const carried = path && valueAt(object, ...path);
  if (!path || !carried) return [];
  const message = "the roles and bindings that it carries are not analysed";
  const gap = { cause: "unsupported", mayHide: [{ group: RBAC_GROUP }] } as const;
  return [
    { kind: "unknown", source, path, message, hint: "check them as plain manifests, or in a policy", gap },
  ];
}

function whyUnplaced(
  source: Placed,
  identity: Identity,
): Pick<RbacDefect, "path" | "message" | "hint"> | undefined {
  const { group, kind, namespace, name } = identity;
  if (group === OPENSHIFT_GROUP)
    return { path: ["apiVersion"], message: `${group} is not analysed`, hint: `use ${RBAC_GROUP}/v1` };
  if (!name && !stringAt(source.object, "metadata", "generateName"))
    return { path: ["metadata"], message: "it names no one object", hint: "set metadata.name" };
  if (!namespace && source.via && !kind.startsWith("Cluster")) {
    const { kind: deployer, noun = deployer, picksNamespaces } = source.via;
    const message = `its ${noun} ${picksNamespaces ? "picks the namespaces on the cluster" : "gives it no namespace"}`;
    return { path: ["metadata"], message, hint: "set metadata.namespace to have it analysed" };
  }
  return undefined;
}

const templatedFields = oncePer((object: ValueMap): Path[] => {
  // A ClusterRole's labels decide what it is aggregated into.
  const fields =
    object.kind === "ClusterRole" ? [...DECIDING_FIELDS, ["metadata", "labels"]] : DECIDING_FIELDS;
  return fields.flatMap((field) => templatesIn(valueAt(object, ...field), field));
});

/** Whether the API server would refuse a role or binding for a mistake in it. */
export function isRejected(placed: Placed): boolean {
  return storedName(placed) !== undefined && admit(placed).gaps.some(({ kind }) => kind === "rejected");
}
