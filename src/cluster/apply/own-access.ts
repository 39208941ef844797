// A run that deletes what gives it access is locked out half-way, and cannot mend what it did.
import pMap from "p-map";
import type { KubeClient } from "../../adapters/kube/client.ts";
import { hasStatus } from "../../adapters/kube/errors.ts";
import { permissionsLeft, sharesTuple } from "../../apis/rbac/coverage.ts";
import type { RoleName } from "../../apis/rbac/model.ts";
import { readRoleRef, readRules, readSubjects } from "../../apis/rbac/read.ts";
import { group, MASTERS, user, type Subject } from "../../apis/rbac/subjects.ts";
import { identityOf } from "../../core/identity.ts";
import { mapAt, stringAt, stringsAt, type ValueMap } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";
import type { Permission } from "../../model/access.ts";
import { inventoryAddress } from "./inventory.ts";
import type { Step } from "./model.ts";
import { groupKindOf, NAMESPACE_KIND } from "./order.ts";
import type { ApplySession } from "./session.ts";

const RBAC = `${RBAC_GROUP}/v1`;
const ANY = ["*"];
const EVERYTHING: Permission = {
  verbs: ANY,
  apiGroups: ANY,
  resources: ANY,
  resourceNames: [],
  nonResourceURLs: [],
};

interface Caller {
  readonly self: Subject;
  readonly groups: readonly string[];
  /** Its token is kept in a Secret. Those that are issued on request carry an id. */
  readonly hasStoredToken: boolean;
}

/** Permissions in one namespace, or in all where that is empty. */
interface Scoped {
  readonly namespace: string;
  readonly permissions: readonly Permission[];
}

/** What one binding gives the caller, with the keys of the binding and of its role. */
interface Grant extends Scoped {
  readonly sources: readonly string[];
}

/** The steps among `doomed` that would take the caller's access with them. `written` are done by then. */
export async function ownAccess(
  session: ApplySession,
  doomed: readonly Step[],
  written: readonly Step[],
): Promise<Set<Step>> {
  const roles = doomed.filter(({ object }) => identityOf(object).group === RBAC_GROUP);
  const mayIdentify = ({ object }: Step): boolean =>
    ["ServiceAccount", "Secret", NAMESPACE_KIND].includes(groupKindOf(object));
  if (roles.length === 0 && !doomed.some(mayIdentify)) return new Set();
  const caller = await whoAmI(session.client);
  // A server that cannot say leaves every replacement of a binding in doubt.
  if (!caller) return new Set(roles.filter(({ action }) => action === "replaced"));
  const isChecked = roles.length > 0 && !caller.groups.includes(MASTERS);
  const needed = isChecked ? await neededSources(session, caller, doomed, written) : new Set<string>();
  return new Set(doomed.filter((step) => identifies(step, caller) || needed.has(keyOf(identityAt(step)))));
}

async function whoAmI(client: KubeClient): Promise<Caller | undefined> {
  for (const apiVersion of ["authentication.k8s.io/v1", "authentication.k8s.io/v1beta1"]) {
    const review = await client
      .create(
        { apiVersion, plural: "selfsubjectreviews" },
        { apiVersion, kind: "SelfSubjectReview" },
        { dryRun: true },
      )
      .catch(unlessHidden);
    if (!review) continue;
    const info = mapAt(review, "status", "userInfo");
    return {
      self: user(stringAt(info, "username") ?? ""),
      groups: stringsAt(info, "groups"),
      hasStoredToken: stringsAt(info, "extra", "authentication.kubernetes.io/credential-id").length === 0,
    };
  }
  return undefined;
}

/** Whether an object is the caller's account, or what its token depends on. */
function identifies({ object, live, address }: Step, { self, hasStoredToken }: Caller): boolean {
  const kind = groupKindOf(object);
  if (self.kind !== "ServiceAccount") return false;
  if (kind === NAMESPACE_KIND) return address.name === self.namespace;
  if (address.namespace !== self.namespace) return false;
  const account = stringAt(live ?? object, "metadata", "annotations", "kubernetes.io/service-account.name");
  if (kind === "Secret") return hasStoredToken && account === self.name;
  return kind === "ServiceAccount" && address.name === self.name;
}

/** The keys of the bindings and roles that give something which the run needs, and which nothing else gives. */
async function neededSources(
  session: ApplySession,
  caller: Caller,
  doomed: readonly Step[],
  written: readonly Step[],
): Promise<Set<string>> {
  const after = new Map(written.map((step) => [keyOf(identityAt(step)), { ...step.live, ...step.object }]));
  const rulesOf = async (role: RoleName): Promise<Permission[] | undefined> => {
    const address = { apiVersion: RBAC, plural: `${role.kind.toLowerCase()}s`, ...role };
    const object =
      after.get(keyOf(role)) ??
      (await session.client.get(address).then((found) => found ?? {}, unlessHidden));
    return object && readRules(object, role, undefined);
  };
  const going = new Set(doomed.map((step) => keyOf(identityAt(step))));
  const isGoing = ({ sources }: Pick<Grant, "sources">): boolean => sources.some((key) => going.has(key));
  const bindings = new Map([...(await liveBindings(session, [...doomed, ...written])), ...after]);
  const grants: Grant[] = [];
  for (const [key, binding] of bindings) {
    const { namespace } = identityOf(binding);
    const role = names(binding, caller) ? readRoleRef(binding, namespace) : undefined;
    if (!role) continue;
    const sources = [key, keyOf(role)];
    // A role that cannot be read is taken for the worst, either way.
    const permissions = (await rulesOf(role)) ?? (isGoing({ sources }) ? [EVERYTHING] : []);
    grants.push({ namespace, sources, permissions });
  }
  const staying = grants.filter((grant) => !isGoing(grant));
  const needs = [
    ...requestsOf(session, [...doomed, ...written]),
    ...(await toBind(doomed, staying, rulesOf)),
  ];
  const unmet = needs.map((need) => ({ ...need, permissions: lacking(need, staying) }));
  const meets = (grant: Grant, need: Scoped): boolean =>
    reaches(grant, need) &&
    need.permissions.some((part) => grant.permissions.some((own) => sharesTuple(part, own)));
  return new Set(
    grants
      .filter((grant) => isGoing(grant) && unmet.some((need) => meets(grant, need)))
      .flatMap(({ sources }) => sources),
  );
}

async function liveBindings(
  { client, options }: ApplySession,
  steps: readonly Step[],
): Promise<Map<string, ValueMap>> {
  const namespaces = new Set([
    options.inventory?.namespace,
    ...steps.map(({ address }) => address.namespace),
  ]);
  const lists = await pMap(
    namespaces.add(undefined),
    (namespace) =>
      client
        .list({ apiVersion: RBAC, plural: namespace ? "rolebindings" : "clusterrolebindings", namespace })
        .catch(unlessHidden),
    { concurrency: options.concurrency },
  );
  const all = [
    ...lists.flatMap((list) => list?.items ?? []),
    ...steps.flatMap(({ live }) => (live ? [live] : [])),
  ];
  return new Map(all.filter(({ roleRef }) => roleRef).map((object) => [keyOf(identityOf(object)), object]));
}

function names(binding: ValueMap, { self, groups }: Caller): boolean {
  const { group: api, namespace } = identityOf(binding);
  const own = [self, ...groups.map(group)].map(({ id }) => id);
  return (
    api === RBAC_GROUP &&
    readSubjects(binding, namespace, undefined).some(({ subject }) => own.includes(subject.id))
  );
}

/** What this run asks of the server, and the next one will. */
function requestsOf({ options: { inventory } }: ApplySession, steps: readonly Step[]): Scoped[] {
  const requests = steps.map(({ action, address, object }) => ({
    ...address,
    api: identityOf(object).group,
    verbs: [
      "get",
      "patch",
      ...(action === "pruned" ? ["list", "delete"] : []),
      ...(action === "replaced" ? ["create"] : []),
    ],
  }));
  const own = inventory ? [{ ...inventoryAddress(inventory), api: "", verbs: ["get", "patch"] }] : [];
  return [...requests, ...own].map(({ namespace = "", api, plural, name, verbs }) => ({
    namespace,
    permissions: [
      { verbs, apiGroups: [api], resources: [plural], resourceNames: [name], nonResourceURLs: [] },
    ],
  }));
}

/** Creating a binding again takes the right to bind its role, or else all that the role grants. */
async function toBind(
  doomed: readonly Step[],
  staying: readonly Grant[],
  rulesOf: (role: RoleName) => Promise<Permission[] | undefined>,
): Promise<Scoped[]> {
  const needs: Scoped[] = [];
  for (const {
    action,
    object,
    address: { namespace = "" },
  } of doomed) {
    const role = action === "replaced" ? readRoleRef(object, namespace) : undefined;
    if (!role) continue;
    const resources = [`${role.kind.toLowerCase()}s`];
    const bind = {
      ...EVERYTHING,
      verbs: ["bind"],
      apiGroups: [RBAC_GROUP],
      resources,
      resourceNames: [role.name],
    };
    const ways = [[bind], (await rulesOf(role)) ?? [EVERYTHING]].map((permissions) => ({
      namespace,
      permissions,
    }));
    if (ways.every((way) => lacking(way, staying).length > 0)) needs.push(...ways);
  }
  return needs;
}

function reaches(grant: Scoped, need: Scoped): boolean {
  return grant.namespace === "" || grant.namespace === need.namespace;
}

function lacking(need: Scoped, grants: readonly Grant[]): Permission[] {
  const held = grants.filter((grant) => reaches(grant, need)).flatMap(({ permissions }) => permissions);
  return need.permissions.flatMap((permission) => permissionsLeft(permission, held));
}

/** Other groups have kinds of the same names. */
function identityAt({ object, address: { namespace = "", name } }: Step): RoleName {
  const { group: api, kind } = identityOf(object);
  return { kind: api === RBAC_GROUP ? kind : `${kind}.${api}`, namespace, name };
}

function keyOf({ kind, namespace, name }: RoleName): string {
  return [kind, namespace, name].join("\n");
}

function unlessHidden(error: unknown): undefined {
  if (hasStatus(error, 403, 404)) return undefined;
  throw error;
}
