// A module may manage much besides objects and firewall rules, such as cloud IAM. Each edit that reaches such a
// resource is one change, at the edited line.
import { posix } from "node:path";
import { groupBy } from "../../../core/groups.ts";
import { someOf } from "../../../core/words.ts";
import { TERRAFORM_FILE } from "../../../languages/hcl/file-names.ts";
import type { Expression } from "../../../languages/hcl/syntax/ast.ts";
import { callsOf } from "../../../languages/hcl/syntax/references.ts";
import { syntaxKey } from "../../../languages/hcl/syntax/syntax-key.ts";
import { positionOf } from "../../../languages/hcl/values/place.ts";
import type { FleetDiff } from "../../../model/diff/comparison.ts";
import { unknownChange, type RawChange } from "../../../model/diff/raw-change.ts";
import {
  both,
  on,
  opposite,
  type Both,
  type SideName,
  type SidePosition,
} from "../../../model/diff/sides.ts";
import { LEVELS } from "../../../model/results/diff.ts";
import { typeOfBlock } from "../modules/resources.ts";
import { holdsObjects } from "../resources/resource-types.ts";
import { flowsOf, ownerOf, type WrittenArgument } from "./arguments.ts";
import { stakeOf } from "./stakes.ts";

/** Something that differs between the sides, and the arguments that it is, or goes into directly. */
interface Edit {
  readonly subject: string;
  readonly verb: "is added" | "changed" | "is removed" | "is given other values";
  readonly at: SidePosition;
  readonly written: Both<readonly WrittenArgument[]>;
}

export interface EditedRoot {
  readonly path: string;
  /** All that its files say. */
  readonly written: Both<readonly WrittenArgument[]>;
  /** The `movedKey` of each block whose folder only that side has. */
  readonly movable: Both<ReadonlySet<string>>;
  /** Where `fleetward.yaml` gives it other values. */
  readonly revalued: SidePosition | undefined;
}

export function editsOfOthers(root: EditedRoot, diff: FleetDiff): RawChange[] {
  if (![...root.written.head, ...root.written.base].some(isUnevaluated)) return [];
  const flows = both((side) => flowsOf(root.written[side], root.path));
  const edits = [...blockEdits(root), ...fileEdits(root, diff), ...valueEdits(root)];
  const kept = new Set(root.written.head.map(ownerOf));
  return edits.flatMap((edit) => {
    const reached = both((side) => reachedFrom(edit.written[side], flows[side]).filter(isUnevaluated));
    return changeOf(edit, reached, { kept, path: root.path }) ?? [];
  });
}

/** What is rendered shows its own changes, and a gap, such as a Helm release, has a basis that does. */
function isUnevaluated({ block }: WrittenArgument): boolean {
  if (block?.type === "data") return block.labels[0] === "external";
  return block?.type === "resource" && !holdsObjects(typeOfBlock(block));
}

function reachedFrom(
  start: readonly WrittenArgument[],
  flows: ReadonlyMap<WrittenArgument, readonly WrittenArgument[]>,
): WrittenArgument[] {
  const reached = new Set(start);
  for (const each of reached) for (const next of flows.get(each) ?? []) reached.add(next);
  return [...reached];
}

function changeOf(
  edit: Edit,
  reached: Both<readonly WrittenArgument[]>,
  { kept, path }: { readonly kept: ReadonlySet<string>; readonly path: string },
): RawChange | undefined {
  const resources = [...groupBy([...reached.head, ...reached.base], ownerOf)].map(([owner, parts]) => {
    const isRemoved = !kept.has(owner) || (edit.subject.startsWith("module.") && edit.verb === "is removed");
    const [{ address, block }] = parts;
    const severity = stakeOf(
      block?.labels[0] ?? "",
      parts.map(({ name }) => name),
      isRemoved,
    );
    return { address, severity };
  });
  const ranked = resources.toSorted((a, b) => LEVELS.indexOf(a.severity) - LEVELS.indexOf(b.severity));
  const [worst] = ranked;
  if (!worst) return undefined;
  const { subject, verb, at } = edit;
  const others = [...new Set(ranked.map(({ address }) => address))].filter((address) => address !== subject);
  const what = others.length > 0 ? `and may affect ${someOf(others)}, which` : "and";
  const message = `${subject} ${verb}, ${what} fleetward does not evaluate${others.length > 0 ? "" : " it"}`;
  const risk = worst.severity === "high" ? `${worst.address} may grant access: ` : "";
  // An edit to a module that several roots call is then one change.
  return unknownChange(
    TERRAFORM_FILE.test(posix.basename(at.file)) ? posix.dirname(at.file) : path,
    at,
    message,
    {
      severity: worst.severity,
      hint: `${risk}review the output of \`terraform plan\``,
    },
  );
}

/** Equal for a block that only has another folder. */
export function movedKey(parts: readonly WrittenArgument[]): string {
  return JSON.stringify([parts[0]?.address, ...parts.map(({ content }) => content).toSorted()]);
}

function renamedKey(parts: readonly WrittenArgument[]): string {
  const { home, address, block } = parts[0] as WrittenArgument;
  return JSON.stringify([
    home,
    block?.type === "resource" ? block.labels[0] : address,
    ...parts.map(({ content }) => content).toSorted(),
  ]);
}

function blockEdits({ written, movable }: EditedRoot): Edit[] {
  const owners = both((side) => groupBy(written[side], ownerOf));
  // A resource that only has another name in its module makes the same thing.
  const renamable = both(
    (side) =>
      new Set(
        [...owners[side]].flatMap(([owner, parts]) =>
          owners[opposite(side)].has(owner) ? [] : renamedKey(parts),
        ),
      ),
  );
  return [...new Set([...owners.head.keys(), ...owners.base.keys()])].flatMap((owner): Edit[] => {
    const parts = both((side): readonly WrittenArgument[] => owners[side].get(owner) ?? []);
    const edited = both((side) => {
      const others = new Set(parts[opposite(side)].map(({ content }) => content));
      return parts[side].filter(({ content }) => !others.has(content));
    });
    const side: SideName = edited.head.length > 0 ? "head" : "base";
    const [first] = edited[side];
    if (!first) return [];
    const isLone = parts[opposite(side)].length === 0;
    const isElsewhere = (): boolean =>
      movable[opposite(side)].has(movedKey(parts[side])) ||
      renamable[opposite(side)].has(renamedKey(parts[side]));
    if (isLone && (isOnlyUsed(first) || isElsewhere())) return [];
    const verb = !isLone ? "changed" : side === "head" ? "is added" : "is removed";
    return [{ subject: first.address, verb, at: on(side, positionOf(first.at)), written: edited }];
  });
}

/** Such a thing can come or go only with the references to it, and those are edits of their own. */
function isOnlyUsed(written: WrittenArgument): boolean {
  const { address, block } = written;
  if (isUnevaluated(written)) return false;
  return address.startsWith("local.") || ["data", "output", "variable"].includes(block?.type ?? "");
}

/** These resources are not evaluated, so the files that they read are not among the root's inputs. */
function fileEdits({ written }: EditedRoot, { changed, blame }: FleetDiff): Edit[] {
  const files = [...changed].filter((file) => !/\.(tf|tofu|tfvars)(\.json)?$/.test(file));
  if (files.length === 0) return [];
  const readers = written.head.flatMap((each) =>
    each.expression ? { each, reads: readerOf(each.expression, each.home) } : [],
  );
  return files.flatMap((file): Edit[] => {
    const head = readers.filter(({ reads }) => reads(file)).map(({ each }) => each);
    return head.length > 0
      ? [{ subject: file, verb: "changed", at: blame.firstEdit(file), written: { head, base: [] } }]
      : [];
  });
}

/** Whether an expression names a file, or reads files of its module by a name that it works out. */
function readerOf(expression: Expression, home: string): (file: string) => boolean {
  const key = syntaxKey(expression);
  const endings = callsOf(expression)
    .filter(({ name }) => /^(file|templatefile)/.test(name))
    .map(({ name, args }) => computedEnding(args[name === "fileset" ? 1 : 0]));
  return (file) =>
    ["/", '"'].some((lead) => key.includes(`${lead}${posix.basename(file)}"`)) ||
    ((home === "." || file.startsWith(`${home}/`)) &&
      endings.some((ending) => ending !== undefined && file.endsWith(ending)));
}

/** What a path is known to end with, unless its file's name is spelt out. */
function computedEnding(path: Expression | undefined): string | undefined {
  const last = path?.kind === "template" ? path.parts.at(-1) : path;
  const text =
    last?.kind === "text"
      ? last.text
      : last?.kind === "literal" && last.value.kind === "string"
        ? last.value.value
        : "";
  if (/[*?{[]/.test(text)) return text.replace(/^.*[*?}\]]/, "");
  return text.includes("/") || last?.kind === "literal" ? undefined : text;
}

function valueEdits({ path, written, revalued }: EditedRoot): Edit[] {
  const head = written.head.filter(({ home, address }) => home === path && /^(var|local)\./.test(address));
  return revalued
    ? [{ subject: path, verb: "is given other values", at: revalued, written: { head, base: [] } }]
    : [];
}
