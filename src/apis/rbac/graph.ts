// Who can come to hold something, and by which shortest route.
import { append } from "../../core/groups.ts";
import { describeIdentity } from "../../core/identity.ts";
import { CLUSTER_WIDE, describeScopes } from "../../model/access.ts";
import { holdersOf, isOwn, ownGrantsIn, scopesReaching, type Holder } from "./holder.ts";
import { roleKey, type Grant, type Rbac } from "./model.ts";
import { handles, identityMoves, storedTokens, type AccessMove, type Act } from "./moves.ts";
import { holdsEverything } from "./powers.ts";
import { probeIndex } from "./probe.ts";
import { bindable, escalatable, type RoleGain } from "./role-gains.ts";
import type { Subject } from "./subjects.ts";

export interface AccessGraph {
  readonly rbac: Rbac;
  /** By subject id. */
  readonly holders: ReadonlyMap<string, Holder>;
  readonly holdersByScope: ReadonlyMap<string, readonly Holder[]>;
  readonly moves: readonly AccessMove[];
  readonly movesByTarget: ReadonlyMap<string, readonly AccessMove[]>;
}

/** A subject's next act on its way. Without `onward`, that act is the goal itself. */
export interface Route {
  readonly subject: Subject;
  readonly act: Act;
  readonly onward?: Route;
  /** Whether any of its acts is. */
  readonly isChancy: boolean;
}

/** Something to be reached in a namespace, or `CLUSTER_WIDE`. */
export interface Goal {
  readonly scope: string;
  /** Whether a holder has it without becoming anyone else. */
  attain(holder: Holder): Act | undefined;
}

export function buildGraph(rbac: Rbac): AccessGraph {
  const holders = new Map(holdersOf(rbac).map((holder) => [holder.subject.id, holder]));
  const tokens = storedTokens(rbac);
  const moves: AccessMove[] = [];
  // Roles that someone can take are added as holders on the way, and so are searched in their turn.
  for (const holder of holders.values()) {
    // Every route ends at whoever holds everything.
    if (holdsAll(holder)) continue;
    for (const move of [...roleMoves(rbac, holder, holders), ...identityMoves(holder, tokens)])
      moves.push(move);
  }
  const holdersByScope = new Map<string, Holder[]>();
  for (const holder of holders.values())
    for (const scope of holder.own.keys()) append(holdersByScope, scope, holder);
  const movesByTarget = new Map<string, AccessMove[]>();
  for (const move of moves) for (const target of move.targets) append(movesByTarget, target, move);
  return { rbac, holders, holdersByScope, moves, movesByTarget };
}

function holdsAll(holder: Holder): boolean {
  return holder.own.has(CLUSTER_WIDE) && holdsEverything(holder, CLUSTER_WIDE) !== undefined;
}

function roleMoves(rbac: Rbac, holder: Holder, holders: Map<string, Holder>): AccessMove[] {
  return [...holder.own.keys()].flatMap((scope) => {
    if (holdsEverything(holder, scope)) return [];
    const gains = [
      ...bindable(rbac, holder, scope).map((gain) => ({ gain, action: "binds itself a role, using bind" })),
      ...escalatable(holder, scope).map((gain) => ({
        gain,
        action: "widens a role of its own, using escalate",
      })),
    ];
    return gains
      .filter(({ gain }) => isOwn(gain.proof, holder, scope))
      .map(({ gain, action }) => {
        const taken = roleHolder(rbac, gain);
        if (!holders.has(taken.subject.id)) holders.set(taken.subject.id, taken);
        return { from: holder.subject, action, proof: gain.proof, targets: [taken.subject.id] };
      });
  });
}

/** Stands for anyone who has given themselves a role. */
function roleHolder(rbac: Rbac, { role, scope }: RoleGain): Holder {
  const id = `${describeIdentity(role)} ${describeScopes([scope])}`;
  const subject: Subject = { id, kind: "Role", namespace: scope, name: role.name };
  const binding = { kind: "", scope, name: "", roleRef: role, source: undefined };
  const grant: Grant = { subject, binding, role: rbac.roles.get(roleKey(role)), site: undefined };
  const own = new Map([[scope, [grant]]]);
  return { subject, own, all: [own], ids: [id], index: probeIndex([grant]) };
}

/** The shortest route of every subject that has one. A route that rests on chance is used only for want of another. */
export function routesTo(graph: AccessGraph, goal: Goal): Route[] {
  const candidates = new Set(
    scopesReaching(goal.scope).flatMap((scope) => graph.holdersByScope.get(scope) ?? []),
  );
  const direct = [...candidates].flatMap((holder): Route[] => {
    const act = goal.attain(holder);
    // What a subject has only through an implicit group is listed under that group.
    const isOwnAct = act?.proof.some(({ grant }) => grant.subject.id === holder.subject.id);
    return act && isOwnAct ? [{ subject: holder.subject, act, isChancy: act.isChancy === true }] : [];
  });
  // Among routes of one length, those through the sources' own subjects explain more than the built-in ones.
  const ends = direct.toSorted(
    (a, b) => Number(isBuiltin(graph, a.subject)) - Number(isBuiltin(graph, b.subject)),
  );
  const sure = spread(graph, ends, false);
  const all = new Map([...spread(graph, ends, true), ...sure]);
  return [...all.values()].filter(({ subject }) => subject.kind !== "Role");
}

/** A breadth-first search backwards, in which each set of targets is expanded once. */
function spread(graph: AccessGraph, ends: readonly Route[], takesChances: boolean): Map<string, Route> {
  const usable = ends.filter(({ isChancy }) => takesChances || !isChancy);
  const routes = new Map(usable.map((route) => [route.subject.id, route]));
  const expanded = new Set<string>();
  for (const onward of routes.values()) {
    const holder = graph.holders.get(onward.subject.id);
    const fresh = (holder ? handles(holder) : []).filter((handle) => !expanded.has(handle));
    for (const handle of fresh) expanded.add(handle);
    for (const act of fresh.flatMap((handle) => graph.movesByTarget.get(handle) ?? [])) {
      if (routes.has(act.from.id) || (act.isChancy && !takesChances)) continue;
      const isChancy = onward.isChancy || act.isChancy === true;
      routes.set(act.from.id, { subject: act.from, act, onward, isChancy });
    }
  }
  return routes;
}

export function routesToClusterAdmin(graph: AccessGraph): Route[] {
  return routesTo(graph, {
    scope: CLUSTER_WIDE,
    attain(holder) {
      const proof = ownGrantsIn(holder, CLUSTER_WIDE).length > 0 && holdsEverything(holder, CLUSTER_WIDE);
      return proof ? { action: "may do anything", proof } : undefined;
    },
  });
}

/** Whether only Kubernetes' own bindings name the subject. */
export function isBuiltin({ holders }: AccessGraph, { id }: Subject): boolean {
  for (const grants of holders.get(id)?.own.values() ?? []) if (grants.some(({ site }) => site)) return false;
  return true;
}
