import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Environment } from "./programs.ts";
import { replaceFile } from "./whole-file.ts";

const PREAMBLE = "#!/bin/sh\n# Written by `fleetward plugin install`.\n";

/** Where Kustomize looks for plugins. */
export function pluginHome(env: Environment): string {
  return (
    env.KUSTOMIZE_PLUGIN_HOME ||
    join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "kustomize", "plugin")
  );
}

/** Writes a launcher for `command`, and returns its path. Another program's file needs `force`. */
export function installPlugin(home: string, command: readonly string[], force: boolean): string {
  const path = join(home, "policy.open-cluster-management.io", "v1", "policygenerator", "PolicyGenerator");
  if (!force && existsSync(path) && !readFileSync(path, "latin1").startsWith(PREAMBLE)) {
    throw new Error(`${path} is another program; --force replaces it`);
  }
  const words = command.map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, `${PREAMBLE}exec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
  return path;
}
