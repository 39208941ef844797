// What Git tracks and a checkout leaves out: the rest of a sparse checkout, and submodules.
import { relative, resolve } from "node:path";
import { startOf } from "../../core/origin.ts";
import { isInside } from "../../core/paths.ts";
import { unknownChange, type RawChange } from "../../model/diff/raw-change.ts";
import type { Both } from "../../model/diff/sides.ts";
import { isOfInterest } from "../discover/file-types.ts";
import { entryOf, unseenSubmodules } from "./changed-files.ts";
import type { Side } from "./sides.ts";

/** A source that a sparse checkout leaves out would pass for deleted or, if it is new, go unseen. */
export function refuseSparse(
  { base, head }: Both<Side>,
  read: ReadonlySet<string>,
  changed: ReadonlySet<string>,
): void {
  if (head.commit) return;
  const listed = [base, head].flatMap(({ fleet, cwd }) =>
    fleet.roots.flatMap(({ inputs, location }) =>
      [...inputs]
        .filter((input) => input !== location)
        .map((input) => resolve(head.cwd, relative(cwd, input))),
    ),
  );
  for (const [path, { kind, isLacking, id }] of head.entries) {
    if (!isLacking || kind === "submodule") continue;
    const file = head.files.display(path);
    const mayBeSource = (): boolean =>
      (changed.has(file) && (kind === "link" || isOfInterest(path, head.fleet.features.sources))) ||
      listed.some((input) => isInside(input, path));
    if (read.has(file) || (id !== entryOf(base, file)?.id && mayBeSource()))
      throw new Error(
        `this sparse checkout leaves out ${file}; compare two commits, or narrow both sides with -f`,
      );
  }
}

/** A deployer fetches submodules, so one that moves to a commit which is not at hand may bring anything. */
export function submoduleChanges(sides: Both<Side>): RawChange[] {
  return unseenSubmodules(sides)
    .filter((file) => Object.values(sides).some((side) => mayHoldSources(side, resolve(side.cwd, file))))
    .map((file) => {
      const [from, to] = [sides.base, sides.head].map((side) => entryOf(side, file)?.id.slice(0, 12));
      const what = from && to ? `moves from ${from} to ${to}` : from ? "is removed" : `is added at ${to}`;
      const at = { ...startOf(file), side: to ? "head" : "base" } as const;
      return unknownChange(file, at, `Submodule ${file} ${what}, and its files are not at hand`, {
        severity: "high",
        hint: "in a checkout, run `git submodule update --init --recursive` and fetch the submodule's history",
      });
    });
}

function mayHoldSources({ searched, fleet }: Side, folder: string): boolean {
  return (
    searched.some((path) => isInside(path, folder) || isInside(folder, path)) ||
    fleet.roots.some(({ inputs }) => [...inputs].some((input) => isInside(folder, input)))
  );
}
