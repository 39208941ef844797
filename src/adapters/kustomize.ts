import { sep } from "node:path";
import { LIMITS } from "../core/limits.ts";
import { findProgram, runProgram, whenProcessorFree, type Environment } from "./programs.ts";
import { withScratchFolder } from "./scratch.ts";

interface KustomizeJob {
  /** Everything that the build may read, by relative path. */
  readonly files: ReadonlyMap<string, string | Uint8Array>;
  /** The folder among them to build. */
  readonly root: string;
  readonly enableHelm: boolean;
  readonly env: Environment;
}

type KustomizeResult =
  | { readonly status: "built"; readonly yaml: string }
  /** Paths in the message are those of `files`. */
  | { readonly status: "failed"; readonly message: string }
  | { readonly status: "stopped"; readonly limit: "seconds" | "bytes" }
  | { readonly status: "not-installed" };

/** Runs the real Kustomize, or else the one inside kubectl, without plugins. */
export async function runKustomize({ files, root, enableHelm, env }: KustomizeJob): Promise<KustomizeResult> {
  const kustomize = findProgram("kustomize", env);
  const program = kustomize ?? findProgram("kubectl", env);
  if (!program) return { status: "not-installed" };
  const args = [kustomize ? "build" : "kustomize", `./${root}`, ...(enableHelm ? ["--enable-helm"] : [])];
  // A user's kubectl preferences could add flags, such as the one that enables plugins.
  const ownEnv = { ...env, KUBERC: "off" };
  return whenProcessorFree(() =>
    withScratchFolder(files, async (folder): Promise<KustomizeResult> => {
      const bounds = { seconds: LIMITS.kustomizeSeconds, bytes: LIMITS.fileBytes };
      const { succeeded, stdout, stderr, passed } = await runProgram(program, args, {
        cwd: folder,
        env: ownEnv,
        bounds,
      });
      if (passed) return { status: "stopped", limit: passed };
      if (succeeded) return { status: "built", yaml: stdout.toString() };
      return { status: "failed", message: stderr.replaceAll(folder + sep, "") };
    }),
  );
}
