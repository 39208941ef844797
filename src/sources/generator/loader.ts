import type { Position } from "../../core/origin.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { TextSource } from "../../core/text-source.ts";

export interface LoadedEntry extends Rendered {
  readonly isFile: boolean;
}

/**
 * How the generator reaches the paths in a config. It neither knows nor cares what format a path
 * holds. The two readers throw a `FileError`.
 */
export interface Loader {
  /** The objects of every `manifests[].path`, in the order asked. `at` is the line that names the path. */
  entries(requests: readonly { path: string; at: () => Position }[]): Promise<readonly LoadedEntry[]>;
  readSchema(path: string): TextSource;
  readPlacement(path: string): TextSource;
}
