import { Option, type Command } from "commander";
import { jsonDocument } from "../core/json.ts";
import { ask } from "../engine/ask.ts";
import { loadFleet } from "../engine/load.ts";
import type { LoadedFleet } from "../model/features.ts";
import type { Networks, ReachQuestion } from "../model/questions.ts";
import { reachText } from "../report/reach.ts";
import { batchSource, printBatch } from "./batch.ts";
import { examples } from "./command.ts";
import { filenameOption, outputOption } from "./common-flags.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

interface Flags extends Partial<ReachQuestion>, Networks {
  readonly batch?: string;
  readonly filename?: readonly string[];
  readonly output: "text" | "json";
}

export function define(command: Command): void {
  command
    .description(
      "Says whether firewall rules let traffic through, and which rule decides. Exits 0 if any of it passes.",
    )
    .option(
      "--from <ENDPOINT>",
      "internet, instance, or addresses, ranges, tag:NAME and sa:EMAIL joined by commas",
    )
    .option("--to <ENDPOINT>", "likewise (default: list all that the sender can reach)")
    .option("--port <SERVICES>", "such as tcp/22, udp/5000-5100 or icmp, joined by commas (default: all)")
    .option("--network <NAME>", "a network's name or path (default: each one)")
    .addOption(
      new Option("--direction <DIRECTION>", "ask only the receiver's or the sender's rules").choices([
        "ingress",
        "egress",
      ]),
    )
    .addOption(
      new Option("--batch <FILE>", "answer one JSON question a line; - is standard input").conflicts([
        "from",
        "to",
        "port",
        "direction",
      ]),
    )
    .addOption(filenameOption())
    .addOption(outputOption(["text", "json"]));
  addSourceFlags(addClustersFlag(command)).addHelpText(
    "after",
    examples(
      ["What can the internet reach?", "fleetward reach --from internet -f examples/fleet"],
      [
        "May the web tier reach the database?",
        "fleetward reach --from tag:web --to tag:database --port tcp/5432 -f examples/fleet",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const { from, batch, filename = [], ...flags } = command.opts<Flags>();
  const load = async (): Promise<LoadedFleet> =>
    loadFleet({ ...(await sourceRequest(filename, command, terminal)), clusters: undefined });
  if (batch !== undefined) {
    const source = await batchSource(batch, command, terminal);
    return printBatch(await ask("reach --batch", await load(), { ...flags, source }), terminal);
  }
  if (from === undefined) throw new Error("say who sends, as in --from internet or --from tag:web");
  if (flags.direction && flags.to === undefined) throw new Error("--direction needs --to");
  const result = await ask("reach", await load(), { ...flags, from });
  terminal.out(flags.output === "json" ? jsonDocument(result) : reachText(result, flags.to === undefined));
  if (result.allowed === null) return 2;
  return result.allowed ? 0 : 1;
}
