// Reads from a store's history where its encrypted data first appeared.
import { LIMITS } from "../../core/limits.ts";
import { firstAppearances, type Lineage, type Origins } from "../../apis/pass-secret/origins.ts";
import { dataIdOf, withoutArmor } from "../../apis/pass-secret/packets.ts";
import type { Clone } from "./clone.ts";

/** The origins of all data up to a commit. */
export interface History {
  readonly commit: string;
  readonly origins: Origins;
}

interface Written {
  readonly commit: string;
  readonly path: string;
  readonly blob: string;
}

/** An entry that is too large with its armor may not be so without. */
const LARGEST_FILE = 2 * LIMITS.storeEntryBytes;
const READS_AT_ONCE = 8;

/** Reads only the commits that `known` has not seen. What it knows stays, so no merge or rewrite can get ahead of it. */
export async function historyUpTo(
  commit: string,
  known: History | undefined,
  clone: Clone,
): Promise<History> {
  if (known?.commit === commit) return known;
  const seen = known && (await clone.find(known.commit));
  const range = seen ? [commit, `^${seen}`] : [commit];
  const lines = linesOf(
    await clone.git.output("rev-list", "--topo-order", "--reverse", "--parents", ...range),
  );
  const lineage: Lineage = new Map(lines.map(([child = "", ...parents]) => [child, parents]));
  const files = await filesWrittenBy([...lineage.keys()], clone);
  const ids = await dataIn([...new Set(files.map(({ blob }) => blob))], clone);
  const appearances = files.flatMap((file) => {
    const dataId = ids.get(file.blob);
    if (dataId === undefined || known?.origins.has(dataId)) return [];
    return { commit: file.commit, entry: file.path.replace(/\.gpg$/, ""), dataId };
  });
  return { commit, origins: new Map([...(known?.origins ?? []), ...firstAppearances(appearances, lineage)]) };
}

/** For a merge, the files that no parent has as they are. */
async function filesWrittenBy(commits: readonly string[], { git }: Clone): Promise<Written[]> {
  const args = ["diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "--no-renames", "--no-abbrev", "-z"];
  const fields = (await git.answers(args, commits)).split("\0").values();
  const files: Written[] = [];
  let commit = "";
  for (const field of fields) {
    // A colon for each parent, then a mode and an id for each parent and for the result. The path is the next field.
    const parents = /^:*/.exec(field)?.[0].length ?? 0;
    if (parents === 0) commit = field;
    else {
      const [words, path] = [field.split(" "), fields.next().value ?? ""];
      if (words[parents]?.startsWith("100")) files.push({ commit, path, blob: words.at(-2) ?? "" });
    }
  }
  return files;
}

async function dataIn(
  blobs: readonly string[],
  { git, objects }: Clone,
): Promise<Map<string, string | undefined>> {
  const sizes = linesOf(await git.answers(["cat-file", "--buffer", "--batch-check"], blobs));
  const unread = sizes.flatMap(([blob = "", , size]) => (Number(size) > LARGEST_FILE ? [] : blob)).values();
  const ids = new Map<string, string | undefined>();
  const read = async (): Promise<void> => {
    for (const blob of unread) ids.set(blob, dataIdOf(withoutArmor(await objects.read(blob))));
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, read));
  return ids;
}

function linesOf(output: string): string[][] {
  return output
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
}
