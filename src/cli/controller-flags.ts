import { InvalidArgumentError, Option, type Command } from "commander";
import { didYouMean } from "../core/suggest.ts";
import { CONTROLLERS } from "../operator/controller-table.ts";
import type { ControllerFlag, FlagValues } from "../operator/controller.ts";
import type { Terminal } from "./terminal.ts";

/** Reads `a,b`. The flag may be repeated. */
export function controllerNames(text: string, earlier: readonly string[] = []): string[] {
  const known = Object.keys(CONTROLLERS);
  const names = text.split(",").map((name) => name.trim());
  for (const name of names.filter((other) => !known.includes(other))) {
    const hint = didYouMean(name, known, `choose from ${known.join(", ")}`);
    throw new InvalidArgumentError(`There is no controller "${name}": ${hint}`);
  }
  return [...new Set([...earlier, ...names])];
}

export function addSettings(command: Command, heading: string, settings: readonly ControllerFlag[]): void {
  for (const { flag, description, variable, default: fallback, choices } of settings) {
    const notes = [
      choices && `one of ${choices.join(", ")}`,
      fallback !== undefined && `default: ${fallback}`,
      variable && `env: ${variable}`,
    ].filter(Boolean);
    const help = notes.length > 0 ? `${description} (${notes.join("; ")})` : description;
    command.addOption(new Option(flag, help).helpGroup(heading));
  }
}

/** Commander's own reading of variables takes an empty one for a value, and `false` for a set switch. */
export function readSettings(
  command: Command,
  settings: readonly ControllerFlag[],
  env: Terminal["env"],
): FlagValues {
  const read = settings.map((setting) => readSetting(command, setting, env));
  const mistakes = read.flatMap(({ mistake }) => mistake ?? []);
  if (mistakes.length > 0) throw new Error(mistakes.join("; "));
  return Object.fromEntries(read.map(({ name, value }) => [name, value]));
}

function readSetting(
  command: Command,
  setting: ControllerFlag,
  env: Terminal["env"],
): { name: string; value?: string; mistake?: string } {
  const option = new Option(setting.flag);
  const name = option.attributeName();
  const given = command.getOptionValue(name) as string | true | undefined;
  const written = given?.toString() ?? (env[setting.variable ?? ""] || setting.default);
  const choices = option.isBoolean() ? ["true", "false"] : setting.choices;
  if (!choices || written === undefined) return { name, value: written };
  const chosen = choices.find((choice) => choice.toLowerCase() === written.toLowerCase());
  const source = given === undefined ? setting.variable : option.long;
  if (!chosen) return { name, mistake: `${source} must be one of ${choices.join(", ")}` };
  return option.isBoolean() && chosen === "false" ? { name } : { name, value: chosen };
}
