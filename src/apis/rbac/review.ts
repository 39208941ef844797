// What the rules of this area are given, worked out once for each destination.
import { apiResources, type ApiResource } from "../../core/api-resources.ts";
import { append } from "../../core/groups.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Placed } from "../../model/placed.ts";
import { routesToClusterAdmin, type AccessGraph, type Route } from "./graph.ts";
import type { Holder } from "./holder.ts";
import type { Grant, Rbac, RbacSite, Role } from "./model.ts";
import { holdsEverything } from "./powers.ts";

export interface Review {
  readonly rbac: Rbac;
  readonly graph: AccessGraph;
  /** Whether all that is sent here is known, so that absence proves something. */
  readonly isComplete: boolean;
  /** Objects of other roots, whose own bindings are not seen here. */
  readonly borrowed: ReadonlySet<Sourced>;
  readonly resources: readonly ApiResource[];
  /** By subject id. */
  readonly adminRoutes: ReadonlyMap<string, Route>;
  /** The grants that the sources write. */
  readonly grants: readonly (Grant & { readonly site: RbacSite })[];
  readonly grantsOfRole: ReadonlyMap<Role, readonly Grant[]>;
  /** Each subject in each scope where it is bound, unless it holds everything there. */
  readonly seats: readonly { readonly holder: Holder; readonly scope: string }[];
}

export function reviewOf(graph: AccessGraph, isComplete: boolean, borrowed: readonly Placed[] = []): Review {
  const { rbac } = graph;
  const grantsOfRole = new Map<Role, Grant[]>();
  for (const grant of rbac.grants) if (grant.role) append(grantsOfRole, grant.role, grant);
  const seats = [...graph.holders.values()]
    .filter(({ subject }) => subject.kind !== "Role")
    .flatMap((holder) => [...holder.own.keys()].map((scope) => ({ holder, scope })))
    .filter(
      ({ holder, scope }) => holder.own.get(scope)?.some(isFromSources) && !holdsEverything(holder, scope),
    );
  return {
    rbac,
    graph,
    isComplete,
    borrowed: new Set(borrowed),
    resources: apiResources(rbac.objects),
    adminRoutes: new Map(routesToClusterAdmin(graph).map((route) => [route.subject.id, route])),
    grants: rbac.grants.filter((grant): grant is Grant & { site: RbacSite } => grant.site !== undefined),
    grantsOfRole,
    seats,
  };
}

function isFromSources({ site, role }: Grant): boolean {
  return site !== undefined || (role?.rules.some((rule) => rule.site) ?? false);
}
