// What every access question starts from: each destination's RBAC, and what is missing from it.
import { apiResources } from "../../core/api-resources.ts";
import { extentOf, overlap, type Extent } from "../../core/extent.ts";
import type { Finding } from "../../core/finding.ts";
import { append } from "../../core/groups.ts";
import { describeIdentity, describeObject } from "../../core/identity.ts";
import { byBytes } from "../../core/order.ts";
import type { Position } from "../../core/origin.ts";
import { someOf } from "../../core/words.ts";
import { CLUSTER_WIDE } from "../../model/access.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import type { Granted, Reached, Scoped, Way } from "../../model/results/access.ts";
import { borrowedBy } from "./borrowed.ts";
import { buildRbac } from "./build.ts";
import { hopsOf, ruleSite } from "./chain.ts";
import { isBuiltin, type AccessGraph, type Route } from "./graph.ts";
import type { Grant, Justification, Rbac, RbacDefect, RbacSite } from "./model.ts";
import type { Vocabulary } from "./spelling.ts";
import { describeBinding } from "./wording.ts";

export interface AccessView {
  readonly destination: Destination;
  readonly rbac: Rbac;
  /** What every answer here leaves out, and is no gap. */
  readonly notes: readonly string[];
}

/** What an answer depends on. `matters` may rule out a field of an object whose other fields are known. */
export interface Dependence {
  readonly reads: readonly Extent[];
  readonly matters?: (hidden: Extent) => boolean;
}

export const NEVER_SEEN = [
  "bindings that were not among what was read, and who belongs to a group",
  "other authorizers (Node, webhooks, Google IAM), which may allow more, and admission, which may refuse",
];

const MOST_NAMED = 5;

export function viewsOf(fleet: Fleet): AccessView[] {
  // With an inventory, what reaches no cluster grants nothing.
  const destinations = fleet.destinations.filter(({ isInForce }) => !fleet.clusters || isInForce);
  if (destinations.length === 0 || fleet.roots.every(({ objects }) => objects.length === 0)) {
    const [first] = [
      ...fleet.findings,
      ...fleet.roots.flatMap(({ findings, gaps }) => [...findings, ...gaps]),
    ];
    throw new Error(
      `there are no objects to answer from: ${first ? cause(first) : "name them with -f PATH"}`,
    );
  }
  const apart = "what several roots give together: without a fleetward.yaml, each is answered on its own";
  const isSplit = !fleet.clusters && fleet.roots.filter(({ objects }) => objects.length > 0).length > 1;
  const skipped = fleet.skipped
    .filter((each) => each.cause)
    .map(({ reason, files }) => `${someOf(files)}, skipped (${reason})`);
  return destinations.map((destination) => {
    const rbac = buildRbac([...destination.objects, ...borrowedBy(destination, fleet)]);
    const rejected = rbac.gaps.filter(({ kind }) => kind === "rejected");
    return {
      destination,
      rbac,
      notes: [...limited(rejected, describeDefect), ...(isSplit ? [apart] : []), ...skipped],
    };
  });
}

/** The gaps that could overturn an answer, in words. */
export function knownOf(
  { destination, rbac }: AccessView,
  { reads, matters = () => true }: Dependence,
): Pick<Scoped, "complete" | "unseen"> {
  const bears = (hidden: Extent): boolean => overlap([hidden], reads) && matters(hidden);
  // What even an answer that reads nothing depends on may hide a deployer, and so anything.
  const always = destination.coverage([]);
  const gaps = destination
    .coverage(reads)
    .gaps.filter((gap) => gap.mayHide.some(always.gaps.includes(gap) ? matters : bears));
  const defects = rbac.gaps.filter(
    ({ kind, gap, source }) => kind !== "rejected" && (gap?.mayHide ?? [extentOf(source.object)]).some(bears),
  );
  const unseen = [...limited(gaps, cause), ...limited(defects, describeDefect)];
  return { complete: unseen.length === 0 && !always.isPart, unseen };
}

function cause({ message, file, line }: Finding): string {
  return `${message} (${file}:${line})`;
}

function describeDefect({ kind, source, path, message }: RbacDefect): string {
  const { file, line } = source.origin(path);
  const outcome = kind === "rejected" ? ", which the API server would reject" : " in full";
  return `${describeObject(source.object)}${outcome}: ${message} (${file}:${line})`;
}

/** A cluster may have these roles from elsewhere. */
export function missingRoles(grants: readonly Grant[]): string[] {
  const bindings = new Set(grants.filter(({ role }) => !role).map(({ binding }) => binding));
  return limited(
    [...bindings],
    (binding) =>
      `${describeIdentity(binding.roleRef)}, which ${describeBinding(binding)} names and no source defines`,
  );
}

export function missingRolesIn({ byScope }: Rbac, namespace: string): string[] {
  return missingRoles([...new Set([CLUSTER_WIDE, namespace])].flatMap((scope) => byScope.get(scope) ?? []));
}

function limited<T>(items: readonly T[], describe: (item: T) => string): string[] {
  const rest = items.length - MOST_NAMED;
  return [...items.slice(0, MOST_NAMED).map(describe), ...(rest > 0 ? [`${rest} more of that sort`] : [])];
}

export function vocabularyOf(views: readonly AccessView[]): Vocabulary {
  return {
    resources: apiResources(views.flatMap(({ rbac }) => rbac.objects)),
    rules: views.flatMap(({ rbac }) => [...rbac.roles.values()].flatMap(({ written }) => written)),
  };
}

/** Answers on every view, and joins the views whose answers are the same. Undefined leaves a view out. */
export function answerEach<Answer extends Pick<Scoped, "complete" | "unseen">>(
  views: readonly AccessView[],
  answer: (view: AccessView) => Answer | undefined,
): (Scoped & Answer)[] {
  const alike = new Map<string, { destination: Destination; answer: Answer }[]>();
  for (const view of views) {
    const own = answer(view);
    if (!own) continue;
    const whole = { ...own, unseen: [...own.unseen, ...view.notes] };
    append(alike, JSON.stringify(whole), { destination: view.destination, answer: whole });
  }
  return [...alike.values()].flatMap((group) => {
    const destinations = group.map(({ destination }) => destination.label);
    const clusters = group.flatMap(({ destination }) => destination.clusters);
    return group[0] ? [{ destinations, clusters, ...group[0].answer }] : [];
  });
}

function positionOf(site: RbacSite | undefined): Position | undefined {
  return site?.source.origin(site.path);
}

export function granted({ grant, rule }: Justification): Granted {
  const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = rule;
  const { subject, binding, site } = grant;
  return {
    subject: subject.id,
    namespace: binding.scope,
    permission: { verbs, apiGroups, resources, resourceNames, nonResourceURLs },
    ...(subject.kind === "Role"
      ? {}
      : { binding: { object: describeBinding(binding), ...positionOf(site) } }),
    rule: { object: describeIdentity(rule.owner), ...positionOf(rule.site) },
  };
}

/** Routes as results, in the order of their subjects. */
export function reached(graph: AccessGraph, found: readonly { way: Way; route: Route }[]): Reached[] {
  return found
    .map(({ way, route }) => ({
      subject: route.subject.id,
      way,
      builtin: isBuiltin(graph, route.subject) && !ruleSite(route.act.proof),
      steps: hopsOf(route).map(({ proof, ...hop }) => ({ ...hop, grants: proof.map(granted) })),
    }))
    .toSorted((a, b) => byBytes(a.subject, b.subject));
}
