import { sep } from "node:path";
import { LIMITS } from "../core/limits.ts";
import type { Program, ProgramOutput } from "../model/context.ts";
import { findProgram, runProgram, whenProcessorFree, type Environment } from "./programs.ts";
import { withScratchFolder } from "./scratch.ts";

/** Runs Kustomize or the like on a copy of the given files, within limits of time and output. */
export async function runRenderer(
  name: Program,
  args: readonly string[],
  files: ReadonlyMap<string, string | Uint8Array>,
  env: Environment,
): Promise<ProgramOutput> {
  const program = findProgram(name, env);
  if (!program) return { status: "not-installed" };
  // A user's kubectl preferences could add flags, such as the one that enables plugins.
  const ownEnv = { ...env, KUBERC: "off" };
  return whenProcessorFree(() =>
    withScratchFolder(files, async (folder): Promise<ProgramOutput> => {
      const bounds = { seconds: LIMITS.kustomizeSeconds, bytes: LIMITS.fileBytes };
      const { succeeded, stdout, stderr, passed } = await runProgram(program, args, {
        cwd: folder,
        env: ownEnv,
        bounds,
      });
      if (passed) return { status: "stopped", limit: passed };
      if (succeeded) return { status: "succeeded", stdout: stdout.toString() };
      return { status: "failed", message: stderr.replaceAll(folder + sep, "") };
    }),
  );
}
