// The merge base in a history that has been cut short.
import { closureOf } from "../../core/groups.ts";

/** The parents of each commit that is at hand. A parent need not be at hand itself. */
type Ancestry = ReadonlyMap<string, readonly string[]>;

/**
 * The merge base, if no commit that is missing could make it another. It may be missing itself.
 * A line of only one side that breaks off could have left the other side at any later commit.
 */
export function provenMergeBase(parents: Ancestry, one: string, other: string): string | undefined {
  const [these, those] = [closureOf([one], parents), closureOf([other], parents)];
  if (those.has(one)) return one;
  if (these.has(other)) return other;
  const common = new Set([...these].filter((id) => those.has(id)));
  if ([...these, ...those].some((id) => !parents.has(id) && !common.has(id))) return undefined;
  const older = new Set([...common].flatMap((id) => parents.get(id) ?? []));
  const [newest, rival] = [...common].filter((id) => !older.has(id));
  return rival ? undefined : newest;
}
