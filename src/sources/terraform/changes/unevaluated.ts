// A module may manage much besides objects and firewall rules, such as cloud IAM, from the same variables.
import { posix } from "node:path";
import { groupBy } from "../../../core/groups.ts";
import { someOf } from "../../../core/words.ts";
import type { Blame, Cause } from "../../../engine/diff/blame.ts";
import { inputsOf, textOf } from "../../../engine/diff/changed-files.ts";
import type { Draft } from "../../../engine/diff/draft.ts";
import { settingsOf } from "../../../engine/diff/render-once.ts";
import type { Scene } from "../../../engine/diff/scene.ts";
import { both, opposite, type Both, type Side } from "../../../engine/diff/sides.ts";
import { itemsOf, providerInputs, type Item } from "./blocks.ts";
import { reachOf, unknown } from "../../../engine/diff/unknowns.ts";

const MODELLED = /^(kubernetes_|kubectl_|google_compute_firewall$)/;
const STEERING = new Set(["terraform", "provider", "import", "removed"]);
/** With these, Terraform may leave an object as it is, whatever the module now says. */
const HOLDING = new Set(["ignore_changes", "ignore_fields", "apply_only"]);
const HCL_FILE = /\.(tf|tofu|tfvars)(\.json)?$/;

interface Context {
  readonly scenes: readonly Scene[];
  readonly changed: ReadonlySet<string>;
  readonly blame: Blame;
}

interface Doubt {
  /** Completes "… changed in a way that". */
  readonly what: string;
  readonly at: Cause;
}

export function otherTerraform(sides: Both<Side>, context: Context): Draft[] {
  const roots = groupBy([...sides.head.fleet.roots, ...sides.base.fleet.roots], ({ path }) => path);
  return [...roots].flatMap(([path, versions]) => {
    const files = [...new Set(versions.flatMap(inputsOf))].filter((file) => HCL_FILE.test(file));
    if (files.length === 0) return [];
    const edited = files.filter((file) => context.changed.has(file));
    const items = both((side) =>
      edited.flatMap((file) => itemsOf(side, file, textOf(sides[side], file) ?? "")),
    );
    const module = { path, files, items };
    const doubt =
      steeringEdit(items) ?? providerValueEdit(module, sides) ?? editOfOthers(module, sides, context);
    if (!doubt) return [];
    const message = `${path} changed in a way that ${doubt.what}, which fleetward does not evaluate`;
    return unknown(path, doubt.at, message, {
      hint: "review the output of `terraform plan`",
      clusters: reachOf(versions[0], context.scenes),
    });
  });
}

/** The items that only one side has, the head's first. */
function differing(items: Both<readonly Item[]>): Item[] {
  const contents = both((side) => new Set(items[side].map(({ content }) => content)));
  return (["head", "base"] as const).flatMap((side) =>
    items[side].filter(({ content }) => !contents[opposite(side)].has(content)),
  );
}

/** The innermost part of an item that the other side lacks. */
function editIn({ at, parts }: Item, items: Both<readonly Item[]>): Cause {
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
  readonly path: string;
  readonly files: readonly string[];
  /** Those of the edited files. */
  readonly items: Both<readonly Item[]>;
}

/** A provider's variable may send every object to another cluster. */
function providerValueEdit({ files, items }: Module, { head }: Both<Side>): Doubt | undefined {
  const values = differing(
    both((side) =>
      items[side]
        .filter(({ header: [type, label] }) => type === "variable" || label === undefined)
        .flatMap((item) => (item.header[0] === "locals" ? item.parts : item)),
    ),
  );
  if (values.length === 0) return undefined;
  const used = new Set(files.flatMap((file) => providerInputs(file, textOf(head, file) ?? "")));
  const value = values.find(({ header }) => used.has(header.at(-1) ?? ""));
  return value && { what: "may affect its provider block", at: editIn(value, items) };
}

/** An edit that may reach resources of other kinds: to a block, a value, or a file that the module names. */
function editOfOthers(
  { path, files, items }: Module,
  sides: Both<Side>,
  { changed, blame }: Context,
): Doubt | undefined {
  const texts = files.flatMap((file) => Object.values(sides).map((side) => textOf(side, file) ?? ""));
  const types = new Set(texts.flatMap(resourceTypesIn).filter((type) => !MODELLED.test(type)));
  if (types.size === 0) return undefined;
  const what = `may affect ${someOf([...types])}`;
  const item = differing(items).find((each) => !isModelled(each));
  if (item)
    return { what, at: item.header[0] === "json" ? blame.firstEdit(item.at.file) : editIn(item, items) };
  // Those resources are not evaluated, so what they pass to `file()` is not among the root's inputs.
  const named = [...changed].find(
    (file) =>
      !HCL_FILE.test(file) &&
      !blame.changedInputs(path).includes(file) &&
      texts.some((text) => ["/", '"'].some((lead) => text.includes(`${lead}${posix.basename(file)}"`))),
  );
  const at = named ? blame.firstEdit(named) : isRevalued(path, sides) && blame.inConfig([path]);
  return at ? { what, at } : undefined;
}

/** Whether `fleetward.yaml` gives a root other variables or locals. */
function isRevalued(path: string, sides: Both<Side>): boolean {
  const given = both((side) => {
    const own = sides[side].fleet.roots.filter((root) => root.path === path);
    return own.map(({ context }) => settingsOf(context)).toSorted();
  });
  return given.base.length > 0 && given.head.some((settings) => !given.base.includes(settings));
}

function resourceTypesIn(text: string): string[] {
  const native = [...text.matchAll(/^\s*resource\s+"?([\w-]+)"?\s+["\w]/gm)].map(([, type = ""]) => type);
  return /^\s*\{/.test(text) && text.includes('"resource"') ? ["resources written as JSON"] : native;
}
