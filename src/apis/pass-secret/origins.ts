// Where each piece of encrypted data first appeared in a store. Copying a file takes no key, so the place where
// it lies says nothing about whose it is.
import { closureOf } from "../../core/groups.ts";

/** By `dataIdOf`. Several entries when history cannot tell which came first. */
export type Origins = ReadonlyMap<string, readonly string[]>;

export interface Appearance {
  readonly commit: string;
  readonly entry: string;
  readonly dataId: string;
}

/** Each commit's parents. Parents come before their children. */
export type Lineage = ReadonlyMap<string, readonly string[]>;

/**
 * The origins of the data that appears in some commits, given in their order. Only descent counts: whoever pushes
 * chooses the dates, and the order of a merge's parents.
 */
export function firstAppearances(appearances: readonly Appearance[], lineage: Lineage): Origins {
  const descends = descentIn(lineage);
  const firsts = new Map<string, Appearance[]>();
  for (const appearance of appearances) {
    const earlier = firsts.get(appearance.dataId) ?? [];
    if (earlier.some(({ commit }) => descends(appearance.commit, commit))) continue;
    earlier.push(appearance);
    firsts.set(appearance.dataId, earlier);
  }
  return new Map([...firsts].map(([id, found]) => [id, [...new Set(found.map(({ entry }) => entry))]]));
}

/** Appearances come commit by commit, so one walk serves all the files of a folder that was moved. */
function descentIn(lineage: Lineage): (commit: string, ancestor: string) => boolean {
  let [walked, ancestors] = ["", new Set<string>()];
  return (commit, ancestor) => {
    if (commit !== walked) [walked, ancestors] = [commit, closureOf(lineage.get(commit), lineage)];
    return ancestors.has(ancestor);
  };
}
