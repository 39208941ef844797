import { join, resolve } from "node:path";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { surveyFleet, type Progress, type Survey } from "../../engine/audit/survey.ts";
import { ACCESS_LISTS } from "./access.ts";
import { checkFolders, folderOf, hasLastReached, LAST_REACHED, saveSnapshot } from "./folder.ts";
import { untilAnswered } from "./reader.ts";
import { recording, type Recorder } from "./record.ts";

export interface Taken {
  readonly name: string;
  /** Relative to the working directory, as `out` is. */
  readonly folder: string;
  /** Undefined for a cluster that could not be reached. */
  readonly objects: number | undefined;
  /** For such a cluster, the folder of its earlier snapshot. */
  readonly lastReached: string | undefined;
  /** What could not be read. Policies that need it will be Unknown. */
  readonly failures: readonly string[];
}

interface Destination {
  readonly out: string;
  readonly cwd: string;
  readonly key: string | undefined;
}

/** Saves each cluster into a folder of its own. One that cannot be reached is saved as such, so that it is not forgotten. */
export async function takeSnapshots(
  survey: Survey,
  destination: Destination,
  progress?: Progress,
): Promise<Taken[]> {
  checkFolders(
    survey.clusters.map(({ name }) => name),
    destination.out,
    destination.cwd,
  );
  return surveyFleet(
    survey,
    {
      open: async (cluster) => recording(await cluster.open(), destination.key),
      async finish({ name }, recorder) {
        await untilAnswered([recorder], () => ACCESS_LISTS.map(recorder.lookup));
        return save(name, recorder, destination);
      },
    },
    progress,
  );
}

function save(name: string, recorder: Recorder, { out, cwd }: Destination): Taken {
  const recorded = recorder.finish(name, new Date().toISOString());
  const { index, lines, count } = recorded;
  if (Buffer.byteLength(lines) > LIMITS.fileBytes)
    throw new Error(
      `the snapshot of ${name} is larger than the limit of ${inMebibytes(LIMITS.fileBytes)}; audit it live`,
    );
  const folder = folderOf(out, name);
  saveSnapshot(resolve(cwd, folder), recorded);
  const down = Object.values(index.kinds).flatMap((scope) => (scope.status === "unknown" ? scope.cause : []));
  const failures = new Set([...down, ...index.reads.flatMap(({ failure }) => failure ?? [])]);
  return {
    name,
    folder,
    objects: index.unreachable === undefined ? count : undefined,
    lastReached: hasLastReached(resolve(cwd, folder)) ? join(folder, LAST_REACHED) : undefined,
    failures: [...failures],
  };
}
