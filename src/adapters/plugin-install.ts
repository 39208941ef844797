import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { refuseLinkedOutput } from "./output-path.ts";
import type { Environment } from "./programs.ts";
import { replaceFiles, textAt } from "./whole-file.ts";

const PREAMBLE = "#!/bin/sh\n# Written by `fleetward plugin install`.\n";

/** Where Kustomize looks for plugins. */
export function pluginHome(env: Environment): string {
  return (
    env.KUSTOMIZE_PLUGIN_HOME ||
    join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "kustomize", "plugin")
  );
}

/** Writes a launcher for `command`, and returns its path. Another program's file needs `force`. */
export function installPlugin(
  home: string,
  command: readonly string[],
  { force, isNamed }: { readonly force: boolean; readonly isNamed: boolean },
): string {
  const folder = join(home, "policy.open-cluster-management.io", "v1", "policygenerator");
  const path = join(folder, "PolicyGenerator");
  // The default folder is the user's own, and often a link in a repository of their settings.
  if (isNamed) refuseLinkedOutput(folder);
  if (!force && isAnotherProgram(path)) throw new Error(`${path} is another program; --force replaces it`);
  const words = command.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`);
  replaceFiles([[path, `${PREAMBLE}exec ${words.join(" ")} "$@"\n`]], 0o755);
  return path;
}

function isAnotherProgram(path: string): boolean {
  const stats = existsSync(dirname(path)) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
  return stats !== undefined && !textAt(path)?.startsWith(PREAMBLE);
}
