// Without an inventory nothing says which folders share a cluster, yet `kubectl apply -R` takes them all.
import { groupBy } from "../../core/groups.ts";
import type { Placed } from "../../model/placed.ts";
import { sameValue } from "../../core/value.ts";
import { storedName } from "../../apis/rbac/admit.ts";
import { roleKey } from "../../apis/rbac/model.ts";
import { looseFoldersIn } from "../../apis/rbac/borrowed.ts";
import type { Fleet } from "../../model/fleet.ts";

interface Folder {
  readonly steps: readonly string[];
  readonly objects: readonly Placed[];
}

/** The objects of each set of plain manifest folders that may well be applied together. */
export function joinedFolders(fleet: Fleet): Placed[][] {
  if (fleet.clusters) return [];
  const plain = looseFoldersIn(fleet);
  const folders = fleet.destinations
    .filter(({ label, objects }) => plain.has(label) && objects.some(storedName))
    .map(({ label, objects }) => ({ steps: label.split("/"), objects }));
  return joins(folders, 0);
}

/** What folders define in different ways belongs to environments, so it is joined only further down. */
function joins(folders: readonly Folder[], depth: number): Placed[][] {
  if (folders.every(({ steps }) => steps.length <= depth) || folders.length < 2) return [];
  const branches = [...groupBy(folders, ({ steps }) => steps[depth]).values()];
  if (branches.length === 1) return joins(folders, depth + 1);
  const all = folders.flatMap(({ objects }) => objects);
  const disputed = disputedAmong(all);
  const below = disputed.size > 0 ? branches.flatMap((branch) => joins(branch, depth + 1)) : [];
  return [all.filter((placed) => !disputed.has(placed)), ...below];
}

function disputedAmong(objects: readonly Placed[]): Set<Placed> {
  const byName = groupBy(objects, (placed) => {
    const name = storedName(placed);
    return name && roleKey(name);
  });
  byName.delete(undefined);
  return new Set(
    [...byName.values()]
      .filter(([first, ...others]) =>
        others.some(({ root, object }) => root !== first.root && !sameValue(object, first.object)),
      )
      .flat(),
  );
}
