import { relative, resolve, sep } from "node:path";
import { selectClusters } from "../../model/cluster-filter.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { both, type Both, type SideName } from "../../model/diff/sides.ts";
import { inputsOf, type Cluster } from "../../model/fleet.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import type { Change, ComparedSide, DiffResult } from "../../model/results/diff.ts";
import { levelOfUnseen } from "../gaps.ts";
import { EditedLines } from "./blame.ts";
import { changedFiles } from "./changed-files.ts";
import { compareSides } from "./compare.ts";
import { excuses } from "./excuses.ts";
import { compareFindings } from "./findings.ts";
import { finish } from "./finish.ts";
import { gapEdits } from "./gap-changes.ts";
import { refuseSparse, submoduleChanges } from "./left-out.ts";
import { withSides, type DiffRequest, type Side } from "./sides.ts";
import { skippedSources } from "./skipped.ts";

/**
 * What differs in meaning between two revisions or folders. Mistakes in the sources come back as `unknown`
 * changes. It rejects when a side cannot be found, or neither holds any source.
 */
export function diffFleet(request: DiffRequest): Promise<DiffResult> {
  return withSides(request, async (sides) => {
    const fleets = both((side) => sides[side].fleet);
    if (Object.values(fleets).every(({ roots, findings }) => roots.length + findings.length === 0))
      throw new Error("neither side holds a source; run it in a folder with sources, or name them with -f");
    request.onStatus?.("Comparing");
    const inventory = inventoryOf(sides, request.clusters);
    const changed = changedFiles(sides);
    const [blame, edits] = [new EditedLines(sides, changed), gapEdits(fleets)];
    const read = filesRead(sides);
    const edited = [...changed].filter((file) => read.has(file));
    refuseSparse(sides, read, changed);
    const unread = [...changed].filter((file) => !read.has(file));
    const submodules = submoduleChanges(sides);
    const compared = [
      ...(await compareSides({ sides, changed, blame, edits })),
      ...skippedSources(unnamed(unread, submodules), sides, blame),
      ...submodules,
    ];
    request.onStatus?.("Checking both sides");
    const { findings, coverage, head } = await compareFindings(
      fleets,
      !edits.own.head.some(({ finding }) => finding.severity === "error"),
    );
    const found = [...compared, ...(await excuses({ sides, changed, blame, head }))].map(
      ({ mayHide, ...change }) =>
        mayHide ? { ...change, severity: levelOfUnseen({ mayHide }, request.features) } : change,
    );

    const spell = (side: SideName, file: string): string => spelt(sides[side], file, request.cwd);
    const narrowed = narrowing(request.clusters === undefined ? undefined : inventory);
    const changes = finish(narrowed<RawChange>(found), {
      inventory: inventory ?? [],
      locate: (at) => ({ ...at, file: spell(at.side, at.file) }),
    });
    const located = (side: SideName, own: readonly CheckFinding[]): CheckFinding[] =>
      narrowed(own).map((finding) => ({
        ...finding,
        file: spell(side, finding.file),
        ...(finding.related && {
          related: finding.related.map((step) =>
            step.file ? { ...step, file: spell(side, step.file) } : step,
          ),
        }),
      }));
    return {
      ...both((side): ComparedSide => {
        const { name, commit, isRollback } = sides[side];
        return {
          name,
          ...(commit && { commit }),
          ...(isRollback && { rollback: true }),
          coverage: coverage[side],
        };
      }),
      changes,
      findings: {
        introduced: located("head", findings.introduced),
        resolved: located("base", findings.resolved),
      },
      unreadFiles: unnamed(unread, found).map((file) => spell("head", file)),
      otherFiles: unnamed(edited, found).map((file) => spell("head", file)),
      summary: summaryOf(changes, inventory),
    };
  });
}

/** The clusters of either side, or those that the selector matches on either. */
function inventoryOf({ base, head }: Both<Side>, selector: string | undefined): Cluster[] | undefined {
  const lists = [base, head].flatMap(({ fleet }) => (fleet.clusters ? [fleet.clusters] : []));
  const all = lists.length > 0 ? lists.flat() : undefined;
  const chosen = selector === undefined ? all : selectClusters(selector, all);
  return chosen && [...new Map(chosen.map((cluster) => [cluster.name, cluster])).values()];
}

/** What names no cluster may bear on any, and is kept. */
function narrowing(
  chosen: readonly Cluster[] | undefined,
): <T extends { clusters?: readonly string[] }>(items: readonly T[]) => readonly T[] {
  const names = new Set(chosen?.map(({ name }) => name));
  return (items) =>
    items.flatMap((item) => {
      if (!chosen || !item.clusters?.length) return [item];
      const clusters = item.clusters.filter((name) => names.has(name));
      return clusters.length > 0 ? [{ ...item, clusters }] : [];
    });
}

function filesRead(sides: Both<Side>): Set<string> {
  return new Set(
    Object.values(sides).flatMap(({ fleet, configFiles }) => [
      ...configFiles,
      ...fleet.roots.flatMap(inputsOf),
    ]),
  );
}

/** Comments and rewrites, mostly. Naming them keeps an edit that no area understands from passing unseen. */
function unnamed(files: readonly string[], changes: readonly RawChange[]): string[] {
  const sites = changes.flatMap(({ at, details = [], chain = [] }) => [{ at }, ...details, ...chain]);
  const named = new Set(sites.map(({ at }) => at?.file));
  return files.filter((file) => !named.has(file));
}

/** A revision's files are named as they would be in the working tree. */
function spelt({ folder }: Side, file: string, cwd: string): string {
  return folder ? relative(cwd, resolve(folder, file)).replaceAll(sep, "/") || "." : file;
}

function summaryOf(
  changes: readonly Change[],
  inventory: readonly Cluster[] | undefined,
): DiffResult["summary"] {
  const counts = {
    high: 0,
    medium: 0,
    low: 0,
    unknown: changes.filter(({ effect }) => effect === "unknown").length,
  };
  for (const { severity } of changes) counts[severity] += 1;
  const changed = new Set([...new Set(changes.map(({ clusters }) => clusters))].flat()).size;
  return { ...counts, ...(inventory && { clusters: { total: inventory.length, changed } }) };
}
