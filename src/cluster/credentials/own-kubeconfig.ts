// Which kubeconfig the command itself connects with.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { kubeconfigPaths, type KubeconfigRequest } from "../../adapters/kube/kubeconfig.ts";
import { realLocation } from "../../adapters/output-path.ts";
import { isInside } from "../../core/paths.ts";

/** A path of an access file, where `~` is the home folder and all else starts at the working directory. */
export function settingPath(written: string, { cwd, env }: KubeconfigRequest): string {
  return resolve(
    cwd,
    written.replace(/^~(?=$|[/\\])/, () => env.HOME || env.USERPROFILE || "~"),
  );
}

/**
 * The file that `k8s_config_path` names, unless a flag names another. A kubeconfig runs programs and sends
 * any file as a token to any server, so one that came with the repository needs the user's own word.
 */
export function ownKubeconfig(
  written: string | undefined,
  request: KubeconfigRequest,
  repositories: readonly string[],
): string | undefined {
  if (request.kubeconfig !== undefined || written === undefined) return request.kubeconfig;
  const path = settingPath(written, request);
  // In the user's own spelling, since the relative paths in a kubeconfig start beside the link that led to it.
  const named = kubeconfigPaths(request).find((own) => realLocation(own) === realLocation(path));
  if (named) return named;
  const places = [realLocation(path), ...foldersAbove(path).map((folder) => realLocation(folder))];
  if (repositories.some((repository) => places.some((place) => isInside(realLocation(repository), place))))
    throw refusal(written, "lies in the repository");
  // What comes down a pipe, such as /dev/stdin, may be the repository's too.
  if (existsSync(path) && !statSync(path).isFile()) throw refusal(written, "is not a plain file");
  return path;
}

/** Not only the nearest, since a link in the repository may lead out of it. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAbove(parent)];
}

function refusal(written: string, why: string): Error {
  return new Error(
    `k8s_config_path names ${written}, which ${why}, and a kubeconfig can run programs; if you trust it, name it with --kubeconfig or KUBECONFIG`,
  );
}
