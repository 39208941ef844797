import { resolve } from "node:path";
import { areInConflict, checkWritable, realLocation, refuseLinkedOutput } from "../adapters/output-path.ts";
import { isStream, takesOwnOutput, textAt } from "../adapters/whole-file.ts";
import { isOfInterest } from "../engine/discover/file-types.ts";
import { outputKindOf, type OutputKind } from "../report/recognise.ts";

interface Output {
  /** As the user wrote it. */
  readonly file: string;
  readonly kind: OutputKind;
}

/** Throws unless each output has a file of its own, which is new, empty, or an earlier output of its kind. */
export function checkOutputFiles(outputs: readonly Output[], cwd: string): void {
  const taken: string[] = [];
  for (const output of outputs) {
    const path = resolve(cwd, output.file);
    refuseLinkedOutput(path);
    if (isStream(path)) continue;
    checkWritable(path);
    if (takesOwnOutput(path) || taken.some((other) => areInConflict(other, path)))
      throw new Error(`${output.file} is also where another output goes; give each a file of its own`);
    taken.push(path);
    if (!isReplaceable(path, output.kind))
      throw new Error(
        `${output.file} is not a ${output.kind} of fleetward's, so it is not replaced; name another file, or remove this one`,
      );
  }
}

function isReplaceable(path: string, kind: OutputKind): boolean {
  const text = textAt(path);
  if (text === undefined) return true;
  // As `mktemp` leaves it. An empty `outputs.tf` is a source, but empty JSON is none.
  if (text.trim() === "")
    return [path, realLocation(path)].every((name) => !isOfInterest(name) || /\.json$/i.test(name));
  return outputKindOf(text) === kind;
}
