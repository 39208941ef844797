import type { Command } from "commander";
import { jsonDocument } from "../core/json.ts";
import { didYouMean } from "../core/suggest.ts";
import { allRules } from "../engine/check/catalogue.ts";
import { ruleList, ruleText } from "../report/check/rules.ts";
import { examples } from "./command.ts";
import { outputOption } from "./common-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Describes a rule: what it finds, why that matters, and the fix.")
    .argument("[RULE]", "a rule's id, or an area to list (default: list every rule)")
    .addOption(outputOption(["text", "json"]))
    .addHelpText(
      "after",
      examples(
        ["Describe one rule", "fleetward explain policy/empty-selector"],
        ["List the rules of an area", "fleetward explain secrets"],
      ),
    );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const wanted = command.args[0]?.toLowerCase();
  const all = await allRules();
  const rules = all.filter(({ id }) => wanted === undefined || [id, ...id.split("/")].includes(wanted));
  const [first] = rules;
  if (!first) {
    const names = all.flatMap(({ id }) => [id, ...id.split("/")]);
    throw new Error(
      `there is no rule ${wanted}; ${didYouMean(wanted ?? "", names, "`fleetward explain` lists them")}`,
    );
  }
  if (command.opts().output === "json") terminal.out(jsonDocument(rules));
  else terminal.out(rules.length === 1 ? ruleText(first) : ruleList(rules));
  return 0;
}
