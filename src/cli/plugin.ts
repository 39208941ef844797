import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Argument, type Command } from "commander";
import { installPlugin, pluginHome } from "../adapters/plugin-install.ts";
import { examples } from "./command.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description(
      "Sets up PolicyGenerator as the exec plugin that `kustomize build --enable-alpha-plugins` runs.",
    )
    .addArgument(new Argument("<ACTION>").choices(["install"]))
    .option(
      "--home <DIR>",
      "the plugin folder (default: $KUSTOMIZE_PLUGIN_HOME, else ~/.config/kustomize/plugin)",
    )
    .option("--force", "replace another PolicyGenerator, such as upstream's")
    .addHelpText(
      "after",
      examples(["Install into a folder of your choice", "fleetward plugin install --home plugins"]),
    );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const { home, force } = command.opts<{ home?: string; force?: boolean }>();
  const generator = join(dirname(realpathSync(process.argv[1] ?? "")), "policy-generator.cjs");
  // Node is named in full, since the PATH that Kustomize runs with may not have it.
  const path = installPlugin(
    resolve(terminal.cwd, home ?? pluginHome(terminal.env)),
    [process.execPath, generator],
    { force: force === true, isNamed: home !== undefined },
  );
  terminal.err(`Installed ${path}\n`);
  return 0;
}
