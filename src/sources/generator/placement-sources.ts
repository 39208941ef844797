import { fileProblem } from "../../core/files.ts";
import { hasErrors } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { within, type Origin, type Sourced } from "../../core/origin.ts";
import { fingerprint, isMap, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { PlacementKind } from "./api.ts";
import { checkName } from "./check-names.ts";
import type { PlacementConfig } from "./config-schema.ts";
import type { Loader } from "./loader.ts";
import type { ConfigLevel } from "./plan.ts";
import type { Report } from "./report.ts";
import { clusterSelector } from "./selectors.ts";

const SOURCE_FIELDS = {
  labelSelector: "Placement",
  placementPath: "Placement",
  placementName: "Placement",
  clusterSelector: "PlacementRule",
  clusterSelectors: "PlacementRule",
  placementRulePath: "PlacementRule",
  placementRuleName: "PlacementRule",
} as const;
type SourceField = keyof typeof SOURCE_FIELDS;

type Way =
  /** `key` is equal for selectors that were written alike. */
  | { readonly way: "selector"; readonly selector: Sourced; readonly key: string }
  | { readonly way: "file"; readonly load: () => Sourced | undefined }
  | { readonly way: "reference"; readonly name: string }
  | { readonly way: "invalid" };

/** How a `placement` block says which clusters it means. */
export type PlacementSource = Way & {
  readonly field: SourceField;
  readonly kind: PlacementKind;
  readonly origin: Origin;
};

export type PlacementLevel = ConfigLevel<{ readonly placement?: PlacementConfig | null | undefined }>;

export interface SourceContext {
  readonly loader: Loader;
  readonly namespace: string;
  readonly report: Report;
  /** The placement found in each file, since many policies may name the same one. */
  readonly files: Map<string, Sourced | undefined>;
}

/** Checks a level's block, and gives the source that it has of its own. Empty values count as unset. */
export function ownSource(
  { written, origin: levelOrigin }: PlacementLevel,
  context: SourceContext,
): PlacementSource | undefined {
  const block = written.placement;
  if (!block) return undefined;
  const origin = within(levelOrigin, "placement");
  checkName(block.name, within(origin, "name"), context.report);
  const [field, rival] = (Object.keys(block) as SourceField[]).filter(
    (key) => key in SOURCE_FIELDS && isSet(block[key]),
  );
  if (!field) return undefined;
  const source = { field, kind: SOURCE_FIELDS[field], origin: within(origin, field) };
  if (!rival) return { ...source, ...wayOf(field, block[field] ?? "", source.origin, context) };
  context.report.error(origin, [rival], {
    rule: "generator/conflicting-placement",
    message: `${field} and ${rival} are both set, but a placement has one source`,
    hint: "remove one of the two",
  });
  return { ...source, way: "invalid" };
}

function isSet(value: PlacementConfig[SourceField]): boolean {
  return isMap(value) ? Object.keys(value).length > 0 : Boolean(value);
}

function wayOf(field: SourceField, value: string | ValueMap, origin: Origin, context: SourceContext): Way {
  if (isMap(value)) {
    const selector = clusterSelector(value, origin, context.report);
    return selector ? { way: "selector", selector, key: fingerprint(value) } : { way: "invalid" };
  }
  if (field.endsWith("Name")) {
    checkName(value, origin, context.report);
    return { way: "reference", name: value };
  }
  return fileWay(value, SOURCE_FIELDS[field], origin, context);
}

/** The file must exist in any case, but what it holds matters only once something is placed by it. */
function fileWay(path: string, kind: PlacementKind, origin: Origin, context: SourceContext): Way {
  const key = `${kind}\n${path}`;
  try {
    const text = context.loader.readPlacement(path);
    const load = (): Sourced | undefined => {
      if (context.files.has(key)) return context.files.get(key);
      const { objects, findings } = readObjects(text, "kustomize");
      context.report.add(findings);
      context.files.set(
        key,
        hasErrors(findings) ? undefined : firstPlacement(objects, kind, origin, context),
      );
      return context.files.get(key);
    };
    return { way: "file", load };
  } catch (error) {
    context.report.error(origin, [], fileProblem(error));
    return { way: "invalid" };
  }
}

function firstPlacement(
  objects: readonly Sourced[],
  kind: PlacementKind,
  origin: Origin,
  context: SourceContext,
): Sourced | undefined {
  const refuse = (at: Origin, message: string, hint: string): undefined => {
    context.report.error(at, [], { rule: "generator/invalid-placement-file", message, hint });
    return undefined;
  };
  const found = objects.find(({ object }) => object.kind === "Placement" || object.kind === "PlacementRule");
  if (!found) return refuse(origin, `this file holds no ${kind}`, `name a file that holds a ${kind}`);
  const { kind: foundKind, name, namespace } = identityOf(found.object);
  if (foundKind !== kind) {
    const field = foundKind === "Placement" ? "placementPath" : "placementRulePath";
    return refuse(origin, `this file holds a ${foundKind}, not a ${kind}`, `use ${field}`);
  }
  if (!name)
    return refuse(within(found.origin, "metadata", "name"), `this ${kind} has no name`, "set metadata.name");
  if (namespace === context.namespace) return found;
  return refuse(
    within(found.origin, "metadata", "namespace"),
    `${kind} ${name} must be in the namespace of its policies`,
    `set metadata.namespace to ${context.namespace}`,
  );
}
