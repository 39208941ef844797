import { existsSync, lstatSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { createFile } from "../adapters/whole-file.ts";
import { counted } from "../core/words.ts";
import { draftConfig } from "../engine/config/draft.ts";
import { CONFIG_NAME } from "../engine/discover/file-types.ts";
import { fleetOf } from "../engine/load.ts";
import { readSources } from "../engine/sources.ts";
import { examples } from "./command.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Drafts a fleetward.yaml that lists the roots in a folder. It never replaces one.")
    .argument("[DIR]", "the folder (default: .)")
    .addHelpText("after", examples(["Draft one for the working directory", "fleetward init"]));
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const [folder = "."] = command.args;
  const [cwd, shown] = [resolve(terminal.cwd, folder), join(folder, CONFIG_NAME)];
  const path = join(cwd, CONFIG_NAME);
  if (!existsSync(join(cwd, "/"))) throw new Error(`${folder} is not a folder`);
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new Error(`${shown} exists already; move it away to draft another`);
  const fleet = await fleetOf(await readSources({ cwd, env: terminal.env }, false));
  createFile(path, draftConfig(fleet));
  const count = counted(fleet.roots.length, "root");
  terminal.err(
    `Wrote ${shown} with ${count}. Next, list your clusters in it, and say where each source goes.\n`,
  );
  return 0;
}
