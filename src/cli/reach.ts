import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { decodeText, openFiles } from "../adapters/files.ts";
import { jsonDocument, jsonLines } from "../core/json.ts";
import { fromSpans, type Span } from "../apis/compute-firewall/intervals.ts";
import type { Direction } from "../apis/compute-firewall/model.ts";
import { directionsBetween, parseEndpoint } from "../apis/compute-firewall/question.ts";
import { answerBatch, serviceOf } from "../analyses/firewall/batch.ts";
import { answer, askableNetworks, chooseNetworks, type Askable } from "../analyses/firewall/reach.ts";
import { loadFleet } from "../engine/load.ts";
import { formatFinding } from "../report/findings-text.ts";
import { reachText } from "../report/reach.ts";
import { printable } from "../report/terminal-text.ts";
import { examples } from "./command.ts";
import { filenameOption, outputOption } from "./common-flags.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import { hiddenAt, type ExitCode, type Terminal } from "./terminal.ts";

interface Flags {
  readonly from?: string;
  readonly to?: string;
  readonly port?: string;
  readonly network?: string;
  readonly direction?: "ingress" | "egress";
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
  const flags = command.opts<Flags>();
  const load = async (): Promise<readonly Askable[]> => {
    // Rules from other clusters act on the same networks, so the whole fleet is read.
    const { clusters, ...request } = await sourceRequest(flags.filename ?? [], command, terminal);
    return chooseNetworks(askableNetworks(await loadFleet(request), clusters), flags.network);
  };
  if (flags.batch === "-" && flags.filename?.includes("-"))
    throw new Error("standard input can hold the questions or the sources, not both");
  if (flags.batch !== undefined) return runBatch(flags.batch, load, terminal);
  const [question, isListing] = [questionOf(flags), flags.to === undefined];
  const result = hiddenAt(terminal).conceal(answer(await load(), question, isListing));
  terminal.out(flags.output === "json" ? jsonDocument(result) : reachText(result, isListing));
  if (result.allowed === null) return 2;
  return result.allowed ? 0 : 1;
}

function questionOf(flags: Flags): Parameters<typeof answer>[1] {
  if (flags.from === undefined) throw new Error("say who sends, as in --from internet or --from tag:web");
  if (flags.direction && flags.to === undefined) throw new Error("--direction needs --to");
  const [from, to] = [parseEndpoint(flags.from), parseEndpoint(flags.to ?? "instance")];
  return {
    from,
    to,
    services: fromSpans((flags.port ?? "all").split(",").map((text) => serviceFlag(text.trim()))),
    directions: flags.direction ? [flags.direction.toUpperCase() as Direction] : directionsBetween(from, to),
  };
}

/** Read as a protocol, `--port 22` would be denied where SSH is open. */
function serviceFlag(text: string): Span {
  if (/^[\d-]+$/.test(text))
    throw new Error(
      `give each port its protocol, as in tcp/${text}; a protocol's number is written protocol/58`,
    );
  return serviceOf(text.replace(/^protocol[/:]/, ""));
}

async function runBatch(
  file: string,
  load: () => Promise<readonly Askable[]>,
  terminal: Terminal,
): Promise<ExitCode> {
  const path = resolve(terminal.cwd, file);
  const source =
    file === "-"
      ? decodeText("<stdin>", await terminal.readStdin())
      : openFiles(terminal.cwd, terminal.cwd, [path]).read(path);
  const { lines, mistakes, failures, unseen } = answerBatch(await load(), source);
  const color = terminal.hasColor("stderr");
  for (const finding of mistakes) terminal.err(formatFinding(finding, color));
  if (mistakes.length > 0) return 2;
  if (lines.length === 0) throw new Error("the batch holds no question");
  terminal.out(jsonLines(lines.map((line) => ({ ...line, rules: hiddenAt(terminal).conceal(line.rules) }))));
  for (const gap of unseen) terminal.err(`Not seen: ${printable(gap)}\n`);
  for (const finding of failures) terminal.err(formatFinding(finding, color));
  return failures.length > 0 ? 1 : 0;
}
