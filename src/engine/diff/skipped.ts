import { posix } from "node:path";
import { unknownChange, type RawChange } from "../../model/diff/raw-change.ts";
import type { Blame, Both } from "../../model/diff/sides.ts";
import { CONFIG_NAME } from "../discover/file-types.ts";
import type { Side } from "./sides.ts";

/** Changed files that no source reads, yet that some other tool may deploy. */
export function skippedSources(files: readonly string[], sides: Both<Side>, blame: Blame): RawChange[] {
  const skipped = Object.values(sides)
    .flatMap(({ fleet }) => fleet.skipped)
    // What is passed over on purpose, as a fixture is, stays unsaid.
    .filter(({ cause }) => cause !== undefined && cause !== "skipped");
  const reasons = new Map(skipped.flatMap(({ reason, files: paths }) => paths.map((path) => [path, reason])));
  const reasonFor = (path: string): string | undefined =>
    reasons.get(path) ?? (/^\.*$/.test(path) ? undefined : reasonFor(posix.dirname(path)));
  return files.flatMap((file) => {
    const isConfig = posix.basename(file) === CONFIG_NAME;
    const reason = isConfig ? `configs of other folders; add -f ${posix.dirname(file)}` : reasonFor(file);
    return reason
      ? unknownChange(
          file,
          blame.firstEdit(file),
          `${file} changed, and is among the files that are not read: ${reason}`,
          { severity: isConfig ? "medium" : "low" },
        )
      : [];
  });
}
