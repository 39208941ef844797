import { deliveriesAt, policiesOf, possibleAt } from "../../apis/ocm/delivered.ts";
import type { ImpliedSelector } from "../../apis/ocm/generator.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { addsClusters } from "../../apis/ocm/placement/deliveries.ts";
import { contentsOf } from "../../apis/ocm/unwrap/contents.ts";
import { identityOf } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import { formatPosition } from "../../core/origin.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import { factsOf } from "../../model/rendered.ts";
import { perDestination } from "../../model/rule-group.ts";
import type { Received } from "./rules/arrival.ts";
import { danglingBinding, unplaced } from "./rules/bindings.ts";
import { contradiction } from "./rules/conflicts.ts";
import { invalidTemplate, neverEnforced, noNamespace } from "./rules/contents.ts";
import { circularDependency, missingDependency, strandedDependency } from "./rules/dependencies.ts";
import { hubReferenceTo, reference, type Hub } from "./rules/hub.ts";
import { nameCollision, nameTooLong } from "./rules/names.ts";
import { emptySelector, impossibleSelector, matchesNothing, misspeltLabel } from "./rules/selectors.ts";

/** Roots may be applied to one hub without saying so, and policies may create policies and placements. */
const namesIn = oncePer(({ roots, destinations, deployers }: Fleet): Pick<Hub, "known" | "bound"> => {
  const policies = policiesOf({ deployers });
  const objects = [...roots, ...destinations].flatMap((each) =>
    each.objects.filter(({ object }) => ocmKindOf(object) !== undefined),
  );
  const templates = policies.flatMap(contentsOf).map(({ object }) => identityOf(object));
  return {
    known: new Set([
      ...objects.map(({ object }) => hubReferenceTo(object)),
      ...templates.map(({ kind, name }) => reference(kind, "", name)),
    ]),
    bound: new Set(
      policies.filter(({ routes }) => routes.some(addsClusters)).map(({ object }) => hubReferenceTo(object)),
    ),
  };
});

function hubAt(destination: Destination, fleet: Fleet): Hub | undefined {
  const objects = destination.objects.filter(({ object, via }) => !via && ocmKindOf(object) !== undefined);
  if (objects.length === 0) return undefined;
  const [held, paths] = [
    new Set(objects.map(({ object }) => object)),
    new Set(objects.map(({ root }) => root)),
  ];
  const roots = fleet.roots.filter(({ path }) => paths.has(path));
  // A placement that is missing makes its root partial, but must not excuse itself.
  const gaps = [...destination.gaps, ...roots.flatMap(({ gaps }) => gaps)];
  const isWhole = destination.isComplete || destination.gaps.length > 0;
  return {
    ...namesIn(fleet),
    objects,
    policies: policiesOf(fleet).filter(({ object, root }) => held.has(object) && paths.has(root)),
    inventory: destination.clusters.length > 0 ? fleet.inventory : undefined,
    isComplete: isWhole && gaps.every(({ rule }) => rule === "placement/not-in-sources"),
    isWrittenSelector: (at, path) =>
      roots.some((root) => root.path === path && !impliedSelectors(root).has(formatPosition(at))),
  };
}

const impliedSelectors = oncePer(
  (root: Root) =>
    new Set(
      factsOf<ImpliedSelector>("implied-selector", [root]).map(({ origin }) => formatPosition(origin([]))),
    ),
);

function arrivalAt(destination: Destination, fleet: Fleet): Received {
  const { objects, clusters } = destination;
  const deliveries = deliveriesAt(destination);
  const mayArrive = new Set([...deliveries, ...possibleAt(destination)].map(({ policy }) => policy.name));
  return {
    objects,
    policies: deliveries.map(({ policy }) => policy),
    elsewhere: clusters.length > 0 ? policiesOf(fleet).filter(({ name }) => !mayArrive.has(name)) : [],
  };
}

export const groups = [
  perDestination(
    [
      emptySelector,
      impossibleSelector,
      matchesNothing,
      misspeltLabel,
      danglingBinding,
      unplaced,
      missingDependency,
      circularDependency,
      nameTooLong,
    ],
    hubAt,
  ),
  perDestination(
    [
      contradiction,
      nameCollision,
      neverEnforced,
      noNamespace,
      invalidTemplate,

      strandedDependency,
    ],
    arrivalAt,
  ),
];
