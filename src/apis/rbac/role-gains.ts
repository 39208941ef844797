// Roles that a subject can give itself. Escalation prevention refuses every other write that would widen
// its access, so write verbs alone give nothing here, and neither do `bind` and `escalate` alone.
import { RBAC_GROUP } from "../../core/well-known.ts";
import { CLUSTER_WIDE, EACH_NAMESPACE } from "../../model/access.ts";
import { allOf, findProofs, named, unnamed, widest, type Holder, type Proof } from "./holder.ts";
import { roleKey, type Grant, type Justification, type Rbac, type RoleName } from "./model.ts";
import { EDIT, REMOVE } from "./powers.ts";
import { probe, type Probe } from "./probe.ts";

export interface RoleGain {
  /** `cluster-admin` stands for any role at all. */
  readonly role: RoleName;
  readonly scope: string;
  readonly proof: Proof;
}

const CLUSTER_ADMIN: RoleName = { kind: "ClusterRole", namespace: "", name: "cluster-admin" };

type Verbs = Readonly<Record<"bind" | "escalate" | "create" | "edit" | "remove", Probe>>;

function verbsOn(resource: string): Verbs {
  const on = (verbs: readonly string[]): Probe => probe(verbs, RBAC_GROUP, resource);
  return {
    bind: on(["bind"]),
    escalate: on(["escalate"]),
    create: on(["create"]),
    edit: on(EDIT),
    remove: on(REMOVE),
  };
}

const ROLES = verbsOn("roles");
const CLUSTER_ROLES = verbsOn("clusterroles");
const BINDINGS = verbsOn("rolebindings");
const CLUSTER_BINDINGS = verbsOn("clusterrolebindings");

/** `scope` is that of the holder's own permissions. */
export function bindable(rbac: Rbac, holder: Holder, scope: string): RoleGain[] {
  if (
    findProofs(holder, CLUSTER_ROLES.bind, scope).length + findProofs(holder, ROLES.bind, scope).length ===
    0
  )
    return [];
  const clusterRoles = findProofs(holder, CLUSTER_ROLES.bind, scope).flatMap((bind) => {
    const roles = bind.rule.resourceNames.map((name) => ({ ...CLUSTER_ADMIN, name }));
    return (roles.length > 0 ? roles : [undefined]).map((role) => ({ kind: "ClusterRole", bind, role }));
  });
  const roles = findProofs(holder, ROLES.bind, scope).flatMap((bind) =>
    inScope(rbac.rolesByNamespace, scope)
      .filter((role) => role.kind === "Role" && named([bind], role.name))
      .map((role) => ({ kind: "Role", bind, role })),
  );
  return [...clusterRoles, ...roles].flatMap(({ kind, bind, role }) => [
    ...newBindings(holder, scope)
      .filter((made) => kind === "ClusterRole" || made.scope !== CLUSTER_WIDE)
      .map((made): RoleGain => ({
        role: role ?? CLUSTER_ADMIN,
        scope: role?.namespace || made.scope,
        proof: [bind, made.evidence],
      })),
    ...joinable(rbac, holder, scope, bind).filter((gain) => !role || roleKey(gain.role) === roleKey(role)),
  ]);
}

function inScope<T>(byNamespace: ReadonlyMap<string, readonly T[]>, scope: string): readonly T[] {
  const isEverywhere = scope === CLUSTER_WIDE || scope === EACH_NAMESPACE;
  return isEverywhere ? [...byNamespace.values()].flat() : (byNamespace.get(scope) ?? []);
}

/** Where the holder can create bindings, widest first. */
function newBindings(holder: Holder, scope: string): { scope: string; evidence: Justification }[] {
  const everywhere = scope === CLUSTER_WIDE && widest(findProofs(holder, CLUSTER_BINDINGS.create, scope));
  const within = widest(findProofs(holder, BINDINGS.create, scope));
  return [
    ...(everywhere ? [{ scope: CLUSTER_WIDE, evidence: everywhere }] : []),
    ...(within ? [{ scope: scope || EACH_NAMESPACE, evidence: within }] : []),
  ];
}

/** A roleRef cannot change, so without `create` the holder can only add itself to a binding that exists. */
function joinable(rbac: Rbac, holder: Holder, scope: string, bind: Justification): RoleGain[] {
  const editing = (verbs: Verbs): readonly Justification[] =>
    unnamed(findProofs(holder, verbs.create, scope)) ? [] : findProofs(holder, verbs.edit, scope);
  const [everywhere, within] = [scope === CLUSTER_WIDE ? editing(CLUSTER_BINDINGS) : [], editing(BINDINGS)];
  if (everywhere.length + within.length === 0) return [];
  return [...new Set(inScope(rbac.byScope, scope).map(({ binding }) => binding))].flatMap(
    ({ scope: bound, name, roleRef }) => {
      const edit = named(bound === CLUSTER_WIDE ? everywhere : within, name);
      const canBind = findProofs(holder, (roleRef.kind === "Role" ? ROLES : CLUSTER_ROLES).bind, scope).some(
        ({ rule }) => rule === bind.rule,
      );
      return edit && canBind ? [{ role: roleRef, scope: bound, proof: [bind, edit] as const }] : [];
    },
  );
}

export function escalatable(holder: Holder, scope: string): RoleGain[] {
  const kinds = scope === CLUSTER_WIDE ? ["ClusterRole", "Role"] : ["Role"];
  return kinds.flatMap((kind) => {
    const verbs = kind === "Role" ? ROLES : CLUSTER_ROLES;
    if (findProofs(holder, verbs.escalate, scope).length === 0) return [];
    const writer = roleWriter(holder, verbs, scope);
    const held = holder.all
      .flatMap((byScope) => inScope(byScope, scope))
      .filter(({ binding }) => binding.roleRef.kind === kind)
      .map((grant) => ({ scope: grant.binding.scope, proof: widenHeld(writer, grant) }));
    const fresh = writer.anyRole;
    const bound = newBindings(holder, scope)
      .filter((made) => kind !== "Role" || made.scope !== CLUSTER_WIDE)
      .map((made) => ({ scope: made.scope, proof: fresh && allOf(...fresh, made.evidence) }));
    return [...held, ...bound].flatMap(({ scope: gained, proof }) =>
      proof ? [{ role: CLUSTER_ADMIN, scope: gained, proof }] : [],
    );
  });
}

interface RoleWriter {
  /** Makes a new role with any rules. A name-limited `escalate` fails here, as a POST has no name. */
  readonly create: Proof | undefined;
  /** Gives an existing role any rules. */
  rewrite(name: string): Proof | undefined;
  /** Ends up with a role that it may bind: it can bind one while that is empty, and fill it afterwards. */
  readonly anyRole: Proof | undefined;
}

function roleWriter(holder: Holder, verbs: Verbs, scope: string): RoleWriter {
  const all = (verb: keyof Verbs): readonly Justification[] => findProofs(holder, verbs[verb], scope);
  const [escalating, editing, removing] = [all("escalate"), all("edit"), all("remove")];
  const create = allOf(unnamed(escalating), unnamed(all("create")));
  const rewrite = (name: string): Proof | undefined =>
    allOf(named(escalating, name), named(editing, name)) ??
    (create && allOf(...create, named(removing, name)));
  const names = [...escalating, ...editing, ...removing].flatMap(({ rule }) => rule.resourceNames);
  const anyRole =
    ["", ...names].map(rewrite).find(Boolean) ?? (create && allOf(...create, widest(all("bind"))));
  return { create, rewrite, anyRole };
}

function widenHeld(writer: RoleWriter, { binding, role }: Grant): Proof | undefined {
  // A missing role can be created, and a new one can be labelled to feed a role that aggregates.
  const created = !role || role.selectors.length > 0 ? writer.create : undefined;
  const names = new Set([binding.roleRef.name, ...(role?.rules ?? []).map(({ owner }) => owner.name)]);
  return created ?? [...names].map((name) => writer.rewrite(name)).find(Boolean);
}
