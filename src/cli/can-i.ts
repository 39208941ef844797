import { Option, type Command } from "commander";
import { impersonatedGroups } from "../apis/rbac/subjects.ts";
import { jsonDocument } from "../core/json.ts";
import { ask } from "../engine/ask.ts";
import type { Caller } from "../model/access.ts";
import { canIText, listText } from "../report/access/text.ts";
import { addAccessFlags, fleetFromFlags, spellingOf, type AccessFlags } from "./access-flags.ts";
import { batchSource, printBatch } from "./batch.ts";
import { examples } from "./command.ts";
import { repeated } from "./common-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

interface Flags extends AccessFlags {
  readonly as?: string;
  readonly asGroup?: readonly string[];
  readonly list?: boolean;
  readonly batch?: string;
}

export function define(command: Command): void {
  const ofOneQuestion = ["as", "asGroup", "list", "namespace", "allNamespaces", "subresource"];
  command
    .description(
      "Says whether the sources allow a request, and by which binding and rule. Exits 0 if any cluster does.",
    )
    .argument("[VERB]", "such as get or create")
    .argument("[RESOURCE]", "as kubectl spells it, or a path such as /metrics")
    .argument("[NAME]", "the name of one object")
    .option("--as <USER>", "who asks; a service account is system:serviceaccount:NAMESPACE:NAME")
    .option("--as-group <GROUP>", "a group of theirs (repeatable)", repeated)
    .addOption(
      new Option("--list", "list all that they may do, in every namespace unless -n is given").conflicts(
        "subresource",
      ),
    )
    .addOption(
      new Option("--batch <FILE>", "answer one JSON question a line; - is standard input").conflicts(
        ofOneQuestion,
      ),
    );
  addAccessFlags(command).addHelpText(
    "after",
    examples(
      ["May support staff list pods?", "fleetward can-i list pods --as-group support -f examples/fleet"],
      [
        "Everything that an account may do",
        "fleetward can-i --list --as system:serviceaccount:web:default -f examples/fleet",
      ],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const flags = command.opts<Flags>();
  if ((flags.list || flags.batch !== undefined) && command.args.length > 0)
    throw new Error("--list and --batch take no verb or resource; name sources with -f PATH");
  if (flags.batch !== undefined) {
    const source = await batchSource(flags.batch, command, terminal);
    return printBatch(await ask("can-i --batch", await fleetFromFlags(command, terminal), source), terminal);
  }
  const caller = callerOf(flags);
  if (flags.list) {
    const result = await ask("can-i --list", await fleetFromFlags(command, terminal), {
      caller,
      namespace: flags.namespace,
    });
    terminal.out(flags.output === "json" ? jsonDocument(result) : listText(result));
    return 0;
  }
  const spelling = spellingOf(command);
  const result = await ask("can-i", await fleetFromFlags(command, terminal), { caller, spelling });
  terminal.out(flags.output === "json" ? jsonDocument(result) : canIText(result));
  return result.allowed ? 0 : 1;
}

function callerOf({ as: user = "", asGroup = [] }: Flags): Caller {
  if (!user && asGroup.length === 0) throw new Error("say who asks, with --as USER or --as-group GROUP");
  // Answers name subjects like this, but as a user's name it would match no binding.
  const [, kind, name = ""] = /^(User|Group|ServiceAccount)\/(.+)/.exec(user) ?? [];
  if (kind) {
    const account = kind === "ServiceAccount" ? `system:serviceaccount:${name.replace("/", ":")}` : name;
    throw new Error(`--as takes a user's name: write ${kind === "Group" ? "--as-group" : "--as"} ${account}`);
  }
  return { user, groups: impersonatedGroups(user, asGroup) };
}
