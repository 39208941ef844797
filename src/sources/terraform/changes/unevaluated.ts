// The edits to a module that no object shows: to where and how it is applied, and to its other resources.
import { posix } from "node:path";
import { groupBy } from "../../../core/groups.ts";
import type { Comparer, FleetDiff } from "../../../model/diff/comparison.ts";
import { unknownChange, type RawChange } from "../../../model/diff/raw-change.ts";
import { both, opposite, type Both, type SideName, type SidePosition } from "../../../model/diff/sides.ts";
import { inputsOf, type Fleet, type Root } from "../../../model/fleet.ts";
import { remembered } from "../modules/run.ts";
import { ownerOf, writtenIn, type WrittenArgument } from "./arguments.ts";
import { itemsOf, providerInputs, type Item } from "./blocks.ts";
import { editsOfOthers, movedKey } from "./other-resources.ts";

const MODELLED = /^(kubernetes_|kubectl_|google_compute_firewall$)/;
const STEERING = new Set(["terraform", "provider", "import", "removed"]);
/** With these, Terraform may leave an object as it is, whatever the module now says. */
const HOLDING = new Set(["ignore_changes", "ignore_fields", "apply_only"]);
const HCL_FILE = /\.(tf|tofu|tfvars)(\.json)?$/;

interface Doubt {
  /** Completes "… changed in a way that". */
  readonly what: string;
  readonly at: SidePosition;
}

export const comparer: Comparer = { compare: (diff) => ({ changes: () => unevaluatedEdits(diff) }) };

function unevaluatedEdits(diff: FleetDiff): RawChange[] {
  const files = (roots: readonly Root[]): string[] =>
    [...new Set(roots.flatMap(inputsOf))].filter((file) => HCL_FILE.test(file));
  const parsed = both(() => new Map<string, WrittenArgument[]>());
  const written = (side: SideName, names: readonly string[]): WrittenArgument[] =>
    names.flatMap((file) =>
      remembered(parsed[side], file, () => writtenIn(file, diff.textOf(side, file) ?? "")),
    );
  const everyFile = both((side) => files(diff.fleets[side].roots));
  const movable = both((side) => {
    const kept = new Set(everyFile[opposite(side)].map((file) => posix.dirname(file)));
    const own = written(
      side,
      everyFile[side].filter((file) => !kept.has(posix.dirname(file))),
    );
    return new Set([...groupBy(own, ownerOf).values()].map(movedKey));
  });
  const roots = groupBy([...diff.fleets.head.roots, ...diff.fleets.base.roots], ({ path }) => path);
  return [...roots].flatMap(([path, versions]) => {
    const own = files(versions);
    if (own.length === 0) return [];
    const revalued = isRevalued(path, diff.fleets) ? diff.blame.inConfig([path]) : undefined;
    if (!revalued && !mayBeTouched(own, diff)) return [];
    const root = {
      path,
      movable,
      revalued,
      written: both((side) => written(side, own)),
    };
    const changes = [...steeringChanges(path, own, diff), ...editsOfOthers(root, diff)];
    return changes.map((change) => ({ ...change, clusters: diff.clustersOf(versions[0]) }));
  });
}

/** Spares the parsing of a root that a change is nowhere near. */
function mayBeTouched(files: readonly string[], { changed, textOf }: FleetDiff): boolean {
  const folders = [...new Set(files.map((file) => `${posix.dirname(file)}/`))];
  const text = files.map((file) => textOf("head", file)).join();
  return [...changed].some(
    (file) =>
      folders.some((folder) => folder === "./" || file.startsWith(folder)) ||
      text.includes(`${posix.basename(file)}"`),
  );
}

function steeringChanges(path: string, files: readonly string[], diff: FleetDiff): RawChange[] {
  const edited = files.filter((file) => diff.changed.has(file));
  const items = both((side) => edited.flatMap((file) => itemsOf(side, file, diff.textOf(side, file) ?? "")));
  const doubt = steeringEdit(items) ?? providerValueEdit({ files, items }, diff);
  if (!doubt) return [];
  const message = `${path} changed in a way that ${doubt.what}, which fleetward does not evaluate`;
  return [unknownChange(path, doubt.at, message, { hint: "review the output of `terraform plan`" })];
}

/** The items that only one side has, the head's first. */
function differing(items: Both<readonly Item[]>): Item[] {
  const contents = both((side) => new Set(items[side].map(({ content }) => content)));
  return (["head", "base"] as const).flatMap((side) =>
    items[side].filter(({ content }) => !contents[opposite(side)].has(content)),
  );
}

/** The innermost part of an item that the other side lacks. */
function editIn({ at, parts }: Item, items: Both<readonly Item[]>): SidePosition {
  const others = new Set(
    items[opposite(at.side)].flatMap((item) => item.parts.map(({ content }) => content)),
  );
  return parts.find(({ content }) => !others.has(content))?.at ?? at;
}

function isModelled({ header: [block, type = ""] }: Item): boolean {
  return block === "resource" && MODELLED.test(type);
}

/** An edit to where objects go, or to whether they are applied as they are written. */
function steeringEdit(items: Both<readonly Item[]>): Doubt | undefined {
  const edited = differing(items);
  const block = edited.find(({ header: [type = ""] }) => STEERING.has(type));
  if (block) return { what: `may affect its ${block.header[0]} block`, at: editIn(block, items) };
  const resources = groupBy(edited.filter(isModelled), ({ header }) => header.slice(1).join("."));
  return [...resources].flatMap(([address, versions]): Doubt[] => {
    const parts = both((side) => versions.filter(({ at }) => at.side === side).flatMap((each) => each.parts));
    const setting = differing(parts).find(
      ({ header: [name] }) => name === "provisioner" || (name === "provider" && versions.length > 1),
    );
    if (setting) return [{ what: `affects the ${setting.header[0]} of ${address}`, at: setting.at }];
    const holding = parts[versions.length > 1 ? "head" : "base"].find(({ header: [name = ""] }) =>
      HOLDING.has(name),
    );
    const what = `may not take effect, since ${address} has ${holding?.header[0]}`;
    return holding ? [{ what, at: editIn(versions[0], items) }] : [];
  })[0];
}

interface Module {
  readonly files: readonly string[];
  /** Those of the edited files. */
  readonly items: Both<readonly Item[]>;
}

/** A provider's variable may send every object to another cluster. */
function providerValueEdit({ files, items }: Module, diff: FleetDiff): Doubt | undefined {
  const values = differing(
    both((side) =>
      items[side]
        .filter(({ header: [type, label] }) => type === "variable" || label === undefined)
        .flatMap((item) => (item.header[0] === "locals" ? item.parts : item)),
    ),
  );
  if (values.length === 0) return undefined;
  const used = new Set(files.flatMap((file) => providerInputs(file, diff.textOf("head", file) ?? "")));
  const value = values.find(({ header }) => used.has(header.at(-1) ?? ""));
  return value && { what: "may affect its provider block", at: editIn(value, items) };
}

/** Whether `fleetward.yaml` gives a root other variables or locals. */
function isRevalued(path: string, fleets: Both<Fleet>): boolean {
  const given = both((side) => {
    const own = fleets[side].roots.filter((root) => root.path === path && !root.environment?.file);
    return own.map(({ settings }) => settings).toSorted();
  });
  return given.base.length > 0 && given.head.some((settings) => !given.base.includes(settings));
}
