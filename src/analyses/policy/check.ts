import { resolve } from "node:path";
import { identityOf } from "../../core/identity.ts";
import type { Position } from "../../core/origin.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { addsClusters } from "../../apis/ocm/placement/deliveries.ts";
import type { Arrival } from "./rules/arrival.ts";
import { danglingBinding, unplaced } from "./rules/bindings.ts";
import { conflictingDefinitions, contradiction } from "./rules/conflicts.ts";
import { invalidTemplate, neverEnforced, noNamespace } from "./rules/contents.ts";
import { circularDependency, missingDependency, strandedDependency } from "./rules/dependencies.ts";
import { reference, referenceTo, type Hub } from "./rules/hub.ts";
import { nameCollision, nameTooLong } from "./rules/names.ts";
import { emptySelector, impossibleSelector, matchesNothing, misspeltLabel } from "./rules/selectors.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import { orNothing } from "../../engine/discover/repository.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import { oncePerFleet, perDestination } from "../../model/rule-group.ts";

/** Roots may be applied to one hub without saying so, and policies may create policies and placements. */
const namesIn = oncePerFleet(({ roots, destinations, policies }): Pick<Hub, "known" | "bound"> => {
  const objects = [...roots, ...destinations].flatMap((each) =>
    each.objects.filter(({ object }) => ocmKindOf(object) !== undefined),
  );
  const templates = policies.flatMap(contentsOf).map(({ object }) => identityOf(object));
  return {
    known: new Set([
      ...objects.map(({ object }) => referenceTo(object)),
      ...templates.map(({ kind, name }) => reference(kind, "", name)),
    ]),
    bound: new Set(
      policies.filter(({ routes }) => routes.some(addsClusters)).map(({ object }) => referenceTo(object)),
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
  const gaps = [...destination.gaps, ...roots.flatMap(({ unknowns }) => unknowns)];
  const isWhole = destination.isComplete || destination.gaps.length > 0;
  return {
    ...namesIn(fleet),
    objects,
    policies: fleet.policies.filter(({ object, root }) => held.has(object) && paths.has(root)),
    inventory: destination.clusters.length > 0 ? fleet.inventory : undefined,
    isComplete: isWhole && gaps.every(({ rule }) => rule === "placement/not-in-sources"),
    isWrittenSelector: (at, path) => roots.some((root) => root.path === path && isWrittenSelector(at, root)),
  };
}

/** The generator writes an empty selector for a policy that asks for none, so only the source can tell. */
function isWrittenSelector({ file, line, column }: Position, { context, findings }: Root): boolean {
  if (findings.some((f) => f.rule === "generator/blank-selector" && f.file === file && f.line === line))
    return false;
  const text = orNothing(() => context.files.read(resolve(context.cwd, file)).text);
  return (
    text === undefined ||
    /^\W?(label|cluster)Selector/i.test(text.split(/\r\n?|\n/)[line - 1]?.slice(column - 1) ?? "")
  );
}

function arrivalAt({ objects, deliveries, possible, clusters }: Destination, fleet: Fleet): Arrival {
  const mayArrive = new Set([...deliveries, ...possible].map(({ policy }) => policy.name));
  return {
    objects,
    policies: deliveries.map(({ policy }) => policy),
    elsewhere: clusters.length > 0 ? fleet.policies.filter(({ name }) => !mayArrive.has(name)) : [],
  };
}

export const areas = [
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
      conflictingDefinitions,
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
